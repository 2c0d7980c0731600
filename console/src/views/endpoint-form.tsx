// The fields that anyone may set.

import type { Endpoint } from "@api/endpoint";
import { useState } from "preact/hooks";

import type { Kind } from "../kinds";
import { pairs, text } from "../lib/form";
import { ownKey } from "../lib/session";
import { Check, Choice, Field, Pairs } from "../ui/fields";
import { readDestination } from "./destination";
import { parseFilter } from "./payload-filters";
import { readTransformation } from "./transformation";
import { readTypes } from "./type-picker";
import { useForm } from "./watched-form";

interface Props {
  /** Undefined for a new one. */
  endpoint?: Endpoint;
}

/** Left out if there is no choice. */
export function KindField({ kinds, onChange }: { kinds: Kind[]; onChange: (kind: Kind) => void }) {
  if (kinds.length < 2) return null;
  return (
    <Choice
      label="Kind"
      name="kind"
      options={kinds.map(({ number, label, offer }) => [String(number), `${label}: ${offer}`])}
      onChange={(value) => onChange(kinds.find(({ number }) => String(number) === value)!)}
    />
  );
}

export function DescriptionField({ endpoint }: Props) {
  return (
    <Field
      label="Description"
      name="description"
      placeholder="Optional"
      defaultValue={endpoint?.description}
    />
  );
}

export function HeaderFields({ endpoint }: Props) {
  const names = endpoint?.headerNames ?? [];
  const [replacing, setReplacing] = useState(false);
  // A portal cannot send values that it has not seen to a new URL.
  const moved = useForm().changed.includes("url") && ownKey().portal && names.length > 0;
  return (
    <fieldset>
      <legend>Request headers</legend>
      <small>Their values are stored encrypted, and never shown again.</small>
      {moved && (
        <>
          <small class="caution">The URL has changed, so enter them again or remove them.</small>
          <input type="hidden" name="headers.replace" value="on" />
        </>
      )}
      {!moved && names.length > 0 && (
        <Check
          label={`Replace ${names.join(", ")}`}
          name="headers.replace"
          checked={replacing}
          onChange={(event) => setReplacing(event.currentTarget.checked)}
        />
      )}
      {(moved || replacing || names.length === 0) && (
        <Pairs
          name="headers"
          noun="header"
          examples={["Authorization", "Bearer …"]}
          initial={names.map((name) => [name, ""])}
        />
      )}
    </fieldset>
  );
}

function readHeaders(form: FormData): Record<string, string> {
  const headers = pairs(form, "headers");
  const [blank] = headers.find(([, value]) => !value) ?? [];
  if (blank) throw new Error(`Give the header ${blank} a value, or remove it.`);
  return Object.fromEntries(headers);
}

/** What the form says in the fields that anyone may set. One that it lacks is left empty. */
export function readEndpoint(form: FormData, kind: Kind): Endpoint {
  return {
    ...readDestination(form, kind),
    ...readTransformation(form),
    description: text(form, "description"),
    types: readTypes(form),
    filters: pairs(form, "filters").map(parseFilter),
    headers: readHeaders(form),
  };
}
