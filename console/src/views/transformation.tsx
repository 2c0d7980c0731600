import { type Endpoint, Endpoint_Template } from "@api/endpoint";
import type { TransformationPreview } from "@api/endpoint_service";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

import { endpoints } from "../lib/api";
import { describe } from "../lib/errors";
import { text } from "../lib/form";
import { useOneAtATime } from "../ui/action";
import { Body } from "../ui/code";
import { Choice, Field, type Options, TextArea } from "../ui/fields";
import { Select } from "../ui/filters";
import { Notice } from "../ui/parts";
import { readTypes, subscribedAmong, useCatalog } from "./type-picker";
import { useForm } from "./watched-form";

const OWN_CODE = "code";

// No type's name has a space.
const PAST_EVENT = "past event";

const TEMPLATES: Options = [
  [String(Endpoint_Template.SLACK), "A Slack message"],
  [String(Endpoint_Template.DISCORD), "A Discord message"],
  [String(Endpoint_Template.TEAMS), "A Microsoft Teams message"],
];

const STARTER = `function handler(webhook) {
  // Change webhook.payload, or set webhook.cancel = true.
  return webhook;
}
`;

export function readTransformation(form: FormData) {
  return {
    // It is not trimmed, so that an error's line number is the one that the writer sees.
    transformation: (form.get("transformation") as string | null) ?? "",
    transformationTemplate: Number(text(form, "transformation.source")) || 0,
  };
}

function Result({ preview }: { preview: TransformationPreview }) {
  const { error, cancel, method, url, headers, payload } = preview;
  if (error) {
    return (
      <Notice tone="bad" title="The delivery would fail">
        {error}
      </Notice>
    );
  }
  if (cancel) return <Notice tone="warn">The delivery would be skipped.</Notice>;
  const head = Object.entries(headers).map(([name, value]) => `${name}: ${value}`);
  return (
    <div class="preview">
      <pre>{[`${method} ${url}`, ...head].join("\n")}</pre>
      <Body text={payload} what="What would be sent" />
    </div>
  );
}

function Preview({ endpoint }: { endpoint?: Endpoint }) {
  const { form } = useForm();
  const { data: catalog = [] } = useCatalog();
  const [picked, setPicked] = useState("");
  const [eventId, setEventId] = useState("");
  const [busy, start] = useOneAtATime();
  const [answer, setAnswer] = useState<{
    to: string;
    ok?: TransformationPreview;
    error?: unknown;
  }>();

  const examples = catalog.filter(({ example }) => example);
  const sample = picked || (subscribedAmong(examples, readTypes(form))[0] ?? examples[0])?.name;
  const type = sample === PAST_EVENT ? undefined : sample;
  const request = {
    ...readTransformation(form),
    ...(type ? { type } : { eventId }),
    endpointId: endpoint?.id,
  };
  const to = JSON.stringify(request);
  const run = async () => {
    try {
      if (!type && !eventId) throw new Error("Give the id of a past event.");
      setAnswer({ to, ok: await endpoints.previewTransformation(request) });
    } catch (error) {
      setAnswer({ to, error });
    }
  };
  // An answer goes as soon as it is no longer about what the form says.
  const shown = answer?.to === to ? answer : undefined;
  const box = useRef<HTMLFieldSetElement>(null);
  useLayoutEffect(() => {
    if (answer) box.current?.scrollIntoView({ block: "nearest" });
  }, [answer]);
  return (
    <fieldset ref={box}>
      <div class="sample">
        <Select
          label="Sample"
          value={type ?? PAST_EVENT}
          options={[
            ...examples.map(({ name }): [string, string] => [name, `The example of ${name}`]),
            [PAST_EVENT, "A past event"],
          ]}
          onChange={setPicked}
        />
        <button type="button" aria-disabled={busy} onClick={() => start(run)}>
          Preview
        </button>
      </div>
      {!type && (
        <Field
          label="Event id"
          placeholder="evt_…"
          defaultValue={eventId}
          onInput={(event) => setEventId(event.currentTarget.value.trim())}
          onKeyDown={(event) => event.key === "Enter" && (event.preventDefault(), start(run))}
        />
      )}
      {shown?.ok && <Result preview={shown.ok} />}
      {!!shown?.error && <Notice tone="bad">{describe(shown.error)}</Notice>}
    </fieldset>
  );
}

/** The templates post to a chat's webhook, so only a kind that has `templates` offers them. */
export function TransformationFields(props: { endpoint?: Endpoint; templates?: boolean }) {
  const { endpoint, templates } = props;
  const stored = endpoint?.transformation;
  const [source, setSource] = useState(stored ? OWN_CODE : "");
  const [code, setCode] = useState(stored || STARTER);
  return (
    <details open={!!stored}>
      <summary>Transformation</summary>
      <Choice
        label="Send each event as"
        name="transformation.source"
        initial={source}
        options={[
          ["", "Itself, unchanged"],
          ...(templates ? TEMPLATES : []),
          [OWN_CODE, "What my own code returns"],
        ]}
        onChange={setSource}
      />
      {source === OWN_CODE && (
        <TextArea
          label="JavaScript"
          name="transformation"
          rows={8}
          required
          defaultValue={code}
          onChange={(event) => setCode(event.currentTarget.value)}
          hint="The payload that it returns is the whole body. If it fails, so does the delivery."
        />
      )}
      {source && <Preview endpoint={endpoint} />}
    </details>
  );
}
