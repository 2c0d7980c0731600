import type { CheckEventsResponse_Misfit as Misfit } from "@api/catalog";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";

import { catalog } from "../lib/api";
import { describe } from "../lib/errors";
import { count, plural } from "../lib/format";
import { period } from "../lib/params";
import { useSteps } from "../lib/steps";
import { Notice } from "../ui/parts";

const SHOWN = 10;

// A trial rests after this many calls, so an open tab cannot keep the database busy.
const CALLS_AT_A_TIME = 50;

interface Props {
  type: string;
  /** Empty for the type's own. */
  schema: string;
  event: (id: string) => ComponentChildren;
}

const UNSTARTED = {
  checked: 0,
  redacted: 0,
  unfit: 0,
  examples: [] as Misfit[],
  calls: 0,
  pageToken: "",
  finished: false,
};

/** Tries a schema once on the last week's events. Give it a new `key` to try again. */
export function SchemaTrial({ type, schema, event }: Props) {
  const [week] = useState(() => period({ since: "7d" }));
  const { state, running, error, stop, carryOn } = useSteps(
    UNSTARTED,
    async (before) => {
      const found = await catalog.checkEvents({
        type,
        schema,
        ...week,
        pageToken: before.pageToken,
      });
      return {
        checked: before.checked + Number(found.checked),
        redacted: before.redacted + Number(found.skippedRedacted),
        unfit: before.unfit + found.misfits.length,
        examples: [...before.examples, ...found.misfits].slice(0, SHOWN),
        calls: before.calls + 1,
        pageToken: found.nextPageToken,
        finished: !found.nextPageToken,
      };
    },
    (now, began) => now.calls - began.calls >= CALLS_AT_A_TIME,
  );
  const { checked, redacted, unfit, examples, finished } = state;
  if (error && state.calls === 0) return <Notice tone="bad">{describe(error)}</Notice>;

  const which = finished ? "of the last 7 days" : "checked so far";
  const button = !finished && (
    <button type="button" data-once onClick={running ? stop : carryOn}>
      {running ? "Stop" : "Check further"}
    </button>
  );
  return (
    <Notice tone={unfit ? "warn" : finished && checked ? "good" : "plain"} action={button}>
      <p>
        {plural(checked, "event")} {which}
        {checked > 0 && `, of which ${unfit ? count(unfit) : "none"} would break it`}.
        {redacted > 0 && ` ${count(redacted)} more are left out, since they have fields to redact.`}
        {!!error && ` ${describe(error)}`}
      </p>
      {examples.map(({ eventId, violation }) => (
        <p key={eventId}>
          {event(eventId)} {violation}
        </p>
      ))}
    </Notice>
  );
}
