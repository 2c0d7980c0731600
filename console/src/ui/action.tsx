import { useLayoutEffect, useRef, useState } from "preact/hooks";

import { describe } from "../lib/errors";
import { refreshAll } from "../lib/query";
import { Store, useStore } from "../lib/store";
import type { Parent } from "./parts";

const message = new Store<{ text: string; failed: boolean } | undefined>(undefined);

export function toast(text: string, failed = false): void {
  message.set({ text, failed });
}

export function Toast() {
  const shown = useStore(message);
  const box = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (!shown) return;
    // Only a popover can lie above an open dialog.
    const element = box.current;
    element?.showPopover();
    const readingTime = Math.max(shown.failed ? 10_000 : 3500, 80 * shown.text.length);
    const timer = setTimeout(() => message.set(undefined), readingTime);
    return () => {
      clearTimeout(timer);
      element?.hidePopover();
    };
  }, [shown]);
  return (
    <div aria-live="polite">
      <div ref={box} popover="manual" class={shown?.failed ? "toast failed" : "toast"}>
        {shown?.text}
      </div>
    </div>
  );
}

/** Gives whether a job is under way, and what starts one unless another is. */
export function useOneAtATime(): [boolean, (job: () => Promise<void>) => void] {
  const [busy, setBusy] = useState(false);
  // State changes only at the next render, which a second press can come before.
  const running = useRef(false);
  const start = (job: () => Promise<void>) => {
    if (running.current) return;
    setBusy((running.current = true));
    void job().finally(() => setBusy((running.current = false)));
  };
  return [busy, start];
}

// A key or a finger that presses twice within this many milliseconds means once.
const ONE_PRESS = 400;

interface ActionProps<T> extends Parent {
  run: () => Promise<T>;
  /** What to say once it has worked. */
  done: string | ((answer: T) => string);
  class?: string;
}

/** A button that makes one call, says how it went, and refreshes the page. */
export function Action<T>({ run, done, children, ...rest }: ActionProps<T>) {
  const [busy, start] = useOneAtATime();
  const act = async () => {
    const pressed = new Promise((resolve) => setTimeout(resolve, ONE_PRESS));
    try {
      const answer = await run();
      toast(typeof done === "string" ? done : done(answer));
    } catch (error) {
      toast(describe(error), true);
    }
    refreshAll();
    await pressed;
  };
  // Not `disabled`, which would drop the keyboard's focus.
  return (
    <button {...rest} type="button" data-once aria-disabled={busy} onClick={() => start(act)}>
      {children}
    </button>
  );
}
