// Strangers' text. It only ever becomes text nodes.

import { useMemo, useRef, useState } from "preact/hooks";

import { isJson, layOut } from "../lib/json";
import { toast } from "./action";

// Beyond this, an element for each token makes the page slow.
const COLOURED_UP_TO = 50_000;

async function copy(value: string, shown: HTMLElement | null): Promise<void> {
  try {
    await navigator.clipboard.writeText(value);
    toast("Copied.");
  } catch {
    // Plain HTTP and some iframes have no clipboard.
    if (shown) getSelection()?.selectAllChildren(shown);
    toast("Selected. Copy it with your keyboard or menu.");
  }
}

/** A value on one line, such as an id, with a button that copies it. */
export function Copyable({ value, what }: { value: string; what: string }) {
  const shown = useRef<HTMLElement>(null);
  return (
    <span class="copyable">
      <code ref={shown}>{value}</code>
      <button
        type="button"
        class="small"
        aria-label={`Copy the ${what}`}
        onClick={() => void copy(value, shown.current)}
      >
        Copy
      </button>
    </span>
  );
}

function indented(json: string) {
  const pieces = layOut(json);
  if (json.length > COLOURED_UP_TO) return pieces.map(({ text }) => text).join("");
  return pieces.map(({ text, kind }) => (kind ? <span class={kind}>{text}</span> : text));
}

/** A body, indented if it is JSON. Copy always gives it as it came. */
export function Body({ text, what }: { text: string; what: string }) {
  const [raw, setRaw] = useState(false);
  const shown = useRef<HTMLPreElement>(null);
  const pretty = useMemo(() => (isJson(text) ? indented(text) : undefined), [text]);
  return (
    <div class="body">
      <div class="tools">
        <span>{what}</span>
        {pretty && (
          <button type="button" class="small" aria-pressed={raw} onClick={() => setRaw(!raw)}>
            Raw
          </button>
        )}
        <button type="button" class="small" onClick={() => void copy(text, shown.current)}>
          Copy
        </button>
      </div>
      <pre ref={shown} role="group" tabIndex={0} aria-label={what}>
        {raw ? text : (pretty ?? text)}
      </pre>
    </div>
  );
}
