import { type EventType, EventType_SchemaMode as Mode, EventTypeSchema } from "@api/catalog";
import { create } from "@bufbuild/protobuf";
import { Code } from "@connectrpc/connect";
import { useRef, useState } from "preact/hooks";

import { catalog } from "../lib/api";
import { blamedField, isCode, isConflict } from "../lib/errors";
import { changedPaths, lines, text } from "../lib/form";
import { FormDialog } from "../ui/dialog";
import { Check, Choice, Field, TextArea } from "../ui/fields";
import { SchemaTrial } from "./schema-trial";

export const MODES = new Map([
  [Mode.OFF, "Off: events go unchecked"],
  [Mode.WARN, "Warn: an event that does not fit goes, and is marked"],
  [Mode.ENFORCE, "Enforce: an event that does not fit becomes a dead letter"],
]);

function read(form: FormData) {
  return {
    description: text(form, "description"),
    example: text(form, "example"),
    customerVisible: form.has("customerVisible"),
    archived: form.has("archived"),
    search: lines(form, "search"),
    schema: text(form, "schema"),
    schemaMode: Number(text(form, "schemaMode")),
  };
}

/** What `read` gives if nobody touches the form, whose fields drop some spaces and line ends. */
function untouched(type: EventType): ReturnType<typeof read> {
  const area = (value: string) => value.replace(/\r\n?/g, "\n").trim();
  return {
    description: type.description.replace(/[\r\n]/g, "").trim(),
    example: area(type.example),
    customerVisible: type.customerVisible,
    archived: type.archived,
    search: type.search,
    schema: area(type.schema),
    schemaMode: type.schemaMode || Mode.OFF,
  };
}

async function add(form: FormData): Promise<void> {
  const name = text(form, "name");
  try {
    await catalog.setType({ type: { name, ...read(form) }, createOnly: true });
  } catch (error) {
    if (!isCode(error, Code.AlreadyExists) || blamedField(error) === "idempotency-key") throw error;
    throw new Error(`The catalogue has ${name} already. It was left as it is.`);
  }
}

/** Saves the fields that were changed. After a conflict has been shown, saving again goes through. */
function useUpdate(type: EventType) {
  const seen = useRef(type);
  return async (form: FormData) => {
    const { name } = type;
    const draft = read(form);
    const paths = changedPaths(untouched(type), draft);
    if (paths.length === 0) return;
    try {
      const { etag } = seen.current;
      await catalog.setType({ type: { name, ...draft }, updateMask: { paths }, etag });
    } catch (error) {
      if (!isConflict(error)) throw error;
      const [now] = (await catalog.listTypes({ name })).types;
      if (!now) throw new Error("Someone else deleted this type while you were editing it.");
      const theirs = changedPaths(untouched(seen.current), untouched(now));
      const both = theirs.filter((path) => paths.includes(path));
      seen.current = now;
      const next = both.length
        ? `Saving again replaces their ${both.join(" and ").replaceAll("_", " ")} with yours.`
        : "They changed other fields than you did. Saving again keeps both changes.";
      throw new Error(`Someone else changed this type meanwhile, so nothing was saved. ${next}`);
    }
  };
}

function SchemaFields({ type }: { type: EventType }) {
  const [trial, setTrial] = useState({ round: 0, type: "", schema: "" });
  const tryIt = (element: HTMLFormElement | null) => {
    const form = new FormData(element ?? undefined);
    setTrial({ round: trial.round + 1, type: text(form, "name"), schema: text(form, "schema") });
  };
  return (
    <details open={!!type.schema || type.search.length > 0}>
      <summary>Schema and search</summary>
      <TextArea
        label="JSON Schema"
        name="schema"
        rows={8}
        defaultValue={type.schema}
        onInput={() => trial.round > 0 && setTrial({ ...trial, round: 0 })}
      />
      <button type="button" onClick={({ currentTarget }) => tryIt(currentTarget.form)}>
        Try on past events
      </button>
      {trial.round > 0 && !trial.schema && <p class="muted">Write a schema first.</p>}
      {trial.round > 0 && trial.schema && (
        <SchemaTrial key={trial.round} {...trial} event={(id) => <code>{id}</code>} />
      )}
      <Choice
        label="Mode"
        name="schemaMode"
        initial={String(type.schemaMode || Mode.OFF)}
        options={[...MODES].map(([mode, label]) => [String(mode), label])}
      />
      <TextArea
        label="Search pointers"
        name="search"
        rows={2}
        placeholder="/order/id"
        defaultValue={type.search.join("\n")}
        hint="Up to 4, one on a line. Search finds their values at once, in events from now on."
      />
    </details>
  );
}

/** Changes a type, or adds it if the catalogue lacks it. */
export function TypeEditor({ type = create(EventTypeSchema) }: { type?: EventType }) {
  const update = useUpdate(type);
  const exists = !!type.name && type.use?.catalogued !== false;
  return (
    <FormDialog title="Describe an event type" verb="Save" wide submit={exists ? update : add}>
      <Field label="Name" name="name" required readOnly={!!type.name} defaultValue={type.name} />
      <Field label="Description" name="description" defaultValue={type.description} />
      <TextArea label="Example payload" name="example" defaultValue={type.example} />
      <Check
        label="For customers"
        hint="Portals show it with its example. Without this, customers' endpoints do not get it."
        name="customerVisible"
        defaultChecked={type.customerVisible}
      />
      <Check
        label="Archived"
        hint="Portals no longer offer it. It is still delivered."
        name="archived"
        defaultChecked={type.archived}
      />
      <SchemaFields type={type} />
    </FormDialog>
  );
}
