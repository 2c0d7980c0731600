// How a form of an endpoint's fields is saved.

import { type Endpoint, EndpointSchema } from "@api/endpoint";
import { create, equals, type MessageInitShape } from "@bufbuild/protobuf";
import { useRef } from "preact/hooks";
import { useLocation } from "wouter-preact";

import { endpoints } from "../lib/api";
import { isConflict } from "../lib/errors";
import { toast } from "../ui/action";
import { FormDialog, SecretDialog } from "../ui/dialog";
import type { Parent } from "../ui/parts";
import { forgetName } from "./endpoint-name";
import { changesBetween, WatchedForm } from "./watched-form";

// These change without anyone's editing them.
const OBSERVED = ["etag", "health", "updated_at", "gets_hidden_types"];

const LIST = new Intl.ListFormat("en");

/** A copy that has only the fields at `paths`. */
function only(endpoint: Endpoint, paths: string[]): Endpoint {
  const fields = EndpointSchema.fields.filter(({ name }) => paths.includes(name));
  const entries = fields.map(({ localName }) => [localName, endpoint[localName as keyof Endpoint]]);
  return create(
    EndpointSchema,
    Object.fromEntries(entries) as MessageInitShape<typeof EndpointSchema>,
  );
}

function conflict(before: Endpoint, now: Endpoint): Error {
  const theirs = EndpointSchema.fields
    .map(({ name }) => name)
    .filter((name) => !OBSERVED.includes(name))
    .filter((name) => !equals(EndpointSchema, only(before, [name]), only(now, [name])))
    .map((name) => (name === "url" ? "URL" : name.replaceAll("_", " ")));
  const what = theirs.length > 0 ? `this endpoint's ${LIST.format(theirs)}` : "this endpoint";
  return new Error(
    `Someone else changed ${what} while you were editing. Nothing was saved. Save again to ` +
      "change only the fields that you edited, or cancel to see it as it is now.",
  );
}

interface Props extends Parent {
  /** Undefined for a new one. */
  endpoint?: Endpoint;
  /** Each input must be named after its field: see `changesBetween`. */
  read: (form: FormData) => Endpoint;
  /** Hears how the endpoint is now, if someone else has changed it. */
  onConflict?: (now: Endpoint) => void;
}

export function EndpointDialog({ endpoint, read, onConflict, children }: Props) {
  const [, navigate] = useLocation();
  const first = useRef(new FormData());
  const seen = useRef(endpoint);

  const add = async (form: FormData) => {
    const { id, secret } = await endpoints.createEndpoint({ endpoint: read(form) });
    navigate(`/endpoints/${id}`);
    if (!secret) return;
    return (
      <SecretDialog title="Endpoint added" what="secret" value={secret}>
        Every delivery is signed with this secret. The receiver can check it with any Standard
        Webhooks library.
      </SecretDialog>
    );
  };

  // It sends only what was edited, so that it undoes nothing that someone else did meanwhile.
  const update = async (before: Endpoint, form: FormData) => {
    const { id, etag } = before;
    const draft = read(form);
    const paths = changesBetween(first.current, form).filter((name) =>
      EndpointSchema.fields.some((field) => field.name === name),
    );
    if (paths.length === 0) return;
    const edited = { ...only(draft, [...paths, "transformation_template"]), id };
    try {
      await endpoints.updateEndpoint({ endpoint: edited, updateMask: { paths }, etag });
    } catch (error) {
      if (!isConflict(error)) throw error;
      seen.current = await endpoints.getEndpoint({ id });
      onConflict?.(seen.current);
      throw conflict(before, seen.current);
    }
    forgetName(id);
    toast("Saved.");
  };

  return (
    <FormDialog
      title={endpoint ? "Edit the endpoint" : "Add an endpoint"}
      verb={endpoint ? "Save" : "Add"}
      submit={(form) => (seen.current ? update(seen.current, form) : add(form))}
    >
      <WatchedForm first={first}>{children}</WatchedForm>
    </FormDialog>
  );
}
