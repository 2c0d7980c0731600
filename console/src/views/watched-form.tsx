// Lets fields react to each other, and tells which of them someone has changed.

import { createContext, type RefObject } from "preact";
import { useContext, useLayoutEffect, useRef, useState } from "preact/hooks";

import type { Parent } from "../ui/parts";

interface Watched {
  /** Empty at the first render. */
  form: FormData;
  /** See `changesBetween`. */
  changed: string[];
}

const UNSEEN: Watched = { form: new FormData(), changed: [] };
const Context = createContext(UNSEEN);

export function useForm(): Watched {
  return useContext(Context);
}

/**
 * The fields whose inputs differ. The inputs of a field are named `field` or `field.part`. Text is
 * compared before it is read, so that a value which reading would tidy does not count as changed.
 */
export function changesBetween(before: FormData, after: FormData): string[] {
  const fieldOf = (name: string) => name.replace(/\..*/, "");
  const inputs = (form: FormData, field: string) =>
    JSON.stringify([...form].filter(([name, value]) => value && fieldOf(name) === field));
  const fields = new Set([...before.keys(), ...after.keys()].map(fieldOf));
  return [...fields].filter((field) => inputs(before, field) !== inputs(after, field));
}

// A browser cannot point to a faulty field that is folded away, and would say nothing.
function unfold({ target }: Event): void {
  if (target instanceof Element) target.closest("details")?.setAttribute("open", "");
}

/** Goes inside a form. It leaves the form's first values in `first`. */
export function WatchedForm({ first, children }: Parent & { first: RefObject<FormData> }) {
  const anchor = useRef<HTMLSpanElement>(null);
  const [watched, setWatched] = useState(UNSEEN);
  useLayoutEffect(() => {
    const element = anchor.current?.closest("form");
    if (!element) return;
    const before = (first.current = new FormData(element));
    let seen = "";
    const look = (event?: unknown) => {
      // Rendering now would undo a choice before its own handler has heard of it.
      if (event instanceof Event && event.type === "input" && isChoice(event.target)) return;
      const form = new FormData(element);
      const now = JSON.stringify([...form]);
      if (now !== seen) setWatched({ form, changed: changesBetween(before, form) });
      seen = now;
    };
    look();
    element.addEventListener("input", look);
    element.addEventListener("change", look);
    element.addEventListener("invalid", unfold, { capture: true });
    // Inputs also come and go.
    const observer = new MutationObserver(look);
    observer.observe(element, { childList: true, subtree: true });
    return () => observer.disconnect();
  }, [first]);
  return (
    <Context.Provider value={watched}>
      {children}
      <span ref={anchor} hidden />
    </Context.Provider>
  );
}

function isChoice(target: EventTarget | null): boolean {
  return target instanceof Element && target.matches("select, [type=checkbox]");
}
