// The form and the facts for the settings that a kind describes.

import { type Endpoint, EndpointSchema } from "@api/endpoint";
import { fromJson, type JsonObject, type JsonValue, toJson } from "@bufbuild/protobuf";
import { useState } from "preact/hooks";

import { type Kind, kindOf } from "../kinds";
import type { Group, Setting, Values } from "../kinds/settings";
import { text } from "../lib/form";
import { Check, Choice, Field, TextArea } from "../ui/fields";
import { Chips, Fact } from "../ui/parts";
import { useForm } from "./watched-form";

interface Props {
  kind: Kind;
  /** Undefined for a new one. */
  endpoint?: Endpoint;
}

function groupsOf({ settings = [], extras = [] }: Kind): Group[] {
  return [...settings, ...extras];
}

function storedValues(endpoint?: Endpoint): Values {
  const json = endpoint && toJson(EndpointSchema, endpoint, { useProtoFieldName: true });
  return (path) => {
    const value = path.split(".").reduce((at, name) => (at as JsonObject | null)?.[name], json);
    if (Array.isArray(value)) return (value as string[]).join(" ");
    return typeof value === "string" ? value : "";
  };
}

function isInUse({ settings }: Group, stored: Values): boolean {
  return settings.some(({ path }) => stored(path));
}

/** Whether the form now sends the endpoint's credentials somewhere else. */
function isMoved(kind: Kind, typed: Values, stored: Values): boolean {
  const places = groupsOf(kind).flatMap(({ settings }) => settings.filter((it) => it.locates));
  const paths = ["url", ...places.map(({ path }) => path)];
  return paths.some((path) => typed(path) !== stored(path));
}

/** `credential` is whether the server has one, and whether it would keep it. */
function Input(props: { setting: Setting; initial: string; credential?: "kept" | "dropped" }) {
  const { setting, initial, credential } = props;
  const { path: name, label, options, secret } = setting;
  if (options) {
    return (
      <Choice {...{ name, label, options }} hint={setting.hint} initial={initial || undefined} />
    );
  }
  const advice = {
    new: `${setting.hint ?? ""} It is stored encrypted, and never shown again.`,
    kept: "Leave it empty to keep the one that is stored.",
    dropped: "Enter it again, since the destination has changed.",
  };
  const shared = {
    name,
    label,
    defaultValue: initial,
    required: secret ? credential !== "kept" : setting.required,
    hint: secret ? advice[credential ?? "new"] : setting.hint,
    placeholder: credential === "kept" ? "Unchanged" : setting.example,
  };
  if (setting.shape === "pem") return <TextArea {...shared} rows={3} />;
  // This keeps a browser from filling in the customer's own password.
  if (secret) return <Field {...shared} type="password" autocomplete="new-password" />;
  return <Field {...shared} />;
}

function GroupFields({ group, kind, endpoint }: Props & { group: Group }) {
  const { form } = useForm();
  const stored = storedValues(endpoint);
  const typed: Values = (path) => (form.has(path) ? text(form, path) : stored(path));
  const used = isInUse(group, stored);
  const [on, setOn] = useState(used);

  const credential = isMoved(kind, typed, stored) ? "dropped" : "kept";
  const inputs = group.settings.map((setting) => {
    if (setting.when && !setting.when(typed)) return null;
    const isStored = setting.secret && used && (setting.when?.(stored) ?? true);
    return (
      <Input
        key={setting.path}
        setting={setting}
        initial={stored(setting.path)}
        credential={isStored ? credential : undefined}
      />
    );
  });
  if (!group.optional) return <>{inputs}</>;
  return (
    <div class="optional">
      <Check
        label={group.title}
        hint={group.optional.hint}
        name={group.optional.field}
        defaultChecked={used}
        onChange={(event) => setOn(event.currentTarget.checked)}
      />
      {on && <div class="fields">{inputs}</div>}
    </div>
  );
}

/** Where it sends, and with which credentials. */
export function DestinationFields({ kind, endpoint }: Props) {
  const url = kind.url && (
    <Field
      label={kind.url.label}
      name="url"
      required={!kind.url.optional}
      inputMode="url"
      placeholder={kind.url.example}
      hint={kind.url.hint}
      defaultValue={endpoint?.url}
    />
  );
  return (
    <>
      {!kind.url?.optional && url}
      {kind.settings?.map((group) => (
        <GroupFields key={group.title} {...{ group, kind, endpoint }} />
      ))}
      {kind.url?.optional && url}
    </>
  );
}

export function ExtraFields({ kind, endpoint }: Props) {
  const { extras } = kind;
  if (!extras) return null;
  const stored = storedValues(endpoint);
  return (
    <details open={extras.some((group) => isInUse(group, stored))}>
      <summary>Connection</summary>
      {extras.map((group) => (
        <GroupFields key={group.title} {...{ group, kind, endpoint }} />
      ))}
    </details>
  );
}

/** An endpoint that has only what the fields above say. */
export function readDestination(form: FormData, kind: Kind): Endpoint {
  const json: JsonObject = { url: text(form, "url") };
  for (const { path, shape } of groupsOf(kind).flatMap(({ settings }) => settings)) {
    const typed = text(form, path);
    if (!typed) continue;
    const value: JsonValue = shape === "words" ? typed.split(/\s+/) : typed;
    const [field = "", part] = path.split(".");
    json[field] = part ? { ...(json[field] as JsonObject), [part]: value } : value;
  }
  return fromJson(EndpointSchema, json);
}

function summary({ path, label, shape, options }: Setting, stored: Values): string[] {
  const value = stored(path);
  if (!value) return [];
  if (shape === "pem") return [label];
  return [options ? value.toLowerCase() : `${label}: ${value}`];
}

export function DestinationFacts({ endpoint }: { endpoint: Endpoint }) {
  const stored = storedValues(endpoint);
  const kind = kindOf(endpoint);
  return (
    <>
      <Fact name={kind.url?.label ?? ""}>
        {kind.name(endpoint) !== endpoint.url && endpoint.url}
      </Fact>
      {groupsOf(kind).map(({ title, settings }) => {
        const items = settings.flatMap((setting) => summary(setting, stored));
        return (
          <Fact key={title} name={title}>
            {items.length > 0 && <Chips items={items} />}
          </Fact>
        );
      })}
    </>
  );
}
