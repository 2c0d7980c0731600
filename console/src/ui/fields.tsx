// Fields keep their own values, which a form reads with lib/form when it is submitted.

import type { ComponentChildren, InputHTMLAttributes, TextareaHTMLAttributes } from "preact";
import { useId, useRef, useState } from "preact/hooks";

type InputProps = InputHTMLAttributes<HTMLInputElement> & {
  label: string;
  hint?: ComponentChildren;
};

export function Field({ label, hint, ...input }: InputProps) {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <input
        id={id}
        aria-describedby={hint ? `${id}-hint` : undefined}
        spellcheck={false}
        autocapitalize="off"
        {...input}
      />
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

type TextAreaProps = TextareaHTMLAttributes<HTMLTextAreaElement> & {
  label: string;
  hint?: ComponentChildren;
};

/** Several lines of code, JSON or PEM. */
export function TextArea({ label, hint, ...area }: TextAreaProps) {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <textarea
        id={id}
        aria-describedby={hint ? `${id}-hint` : undefined}
        rows={5}
        spellcheck={false}
        autocapitalize="off"
        {...area}
      />
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

export function Check({ label, hint, ...input }: InputProps) {
  return (
    <label class="check">
      <input type="checkbox" {...input} />
      <span>
        {label}
        {hint && <small> {hint}</small>}
      </span>
    </label>
  );
}

/** Values with their labels. */
export type Options = [string, string][];

interface ChoiceProps {
  label: string;
  name: string;
  options: Options;
  initial?: string;
  hint?: ComponentChildren;
  onChange?: (value: string) => void;
}

/** Starts at `initial`, or else at its first option. */
export function Choice({ label, name, options, initial, hint, onChange }: ChoiceProps) {
  const [chosen, setChosen] = useState(initial ?? options[0]?.[0]);
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <select
        id={id}
        name={name}
        value={chosen}
        onChange={({ currentTarget: { value } }) => {
          setChosen(value);
          onChange?.(value);
        }}
      >
        {options.map(([value, text]) => (
          <option key={value} value={value}>
            {text}
          </option>
        ))}
      </select>
      {hint && <small>{hint}</small>}
    </div>
  );
}

interface PairsProps {
  name: string;
  /** What one row is, such as "header". */
  noun: string;
  examples: [string, string];
  initial: [string, string][];
}

/** Any number of names with values. */
export function Pairs({ name, noun, examples, initial }: PairsProps) {
  const [rows, setRows] = useState(initial.map((pair, id) => ({ id, pair })));
  const nextId = useRef(initial.length);
  return (
    <div class="pairs">
      {rows.map(({ id, pair }) => (
        <div key={id}>
          {(["name", "value"] as const).map((part, i) => (
            <input
              key={part}
              name={`${name}.${part}`}
              aria-label={`The ${noun}'s ${part}`}
              placeholder={examples[i]}
              defaultValue={pair[i]}
              spellcheck={false}
              autocapitalize="off"
            />
          ))}
          <button type="button" onClick={() => setRows(rows.filter((row) => row.id !== id))}>
            Remove
          </button>
        </div>
      ))}
      <button
        type="button"
        class="small"
        onClick={() => setRows([...rows, { id: nextId.current++, pair: ["", ""] }])}
      >
        Add a {noun}
      </button>
    </div>
  );
}
