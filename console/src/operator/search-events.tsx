// Looks for a text among events in four ways at once. Two use an index, and two are scans.

import { type Event, Event_State } from "@api/history";
import { type Timestamp, timestampMs } from "@bufbuild/protobuf/wkt";

import { deliveries } from "../lib/api";
import { describe } from "../lib/errors";
import { plural } from "../lib/format";
import { type Params, period } from "../lib/params";
import { type Call, useQuery } from "../lib/query";
import { ownKey } from "../lib/session";
import { type Steps, useSteps } from "../lib/steps";
import { DELIVERY_STATES, UNKNOWN } from "../views/looks";
import { Badge, Empty, Time } from "../ui/parts";
import { Table } from "../ui/table";
import { history } from "./api";
import { EventBadge } from "./events";

// A search rests after this many matches or calls, so an open tab cannot keep the database busy.
const MATCHES_AT_A_TIME = 20;
const CALLS_AT_A_TIME = 50;

interface Progress {
  events: Event[];
  calls: number;
  pageToken: string;
  backTo?: Timestamp;
  finished: boolean;
}

interface Way extends Steps<Progress> {
  label: string;
}

const UNSTARTED: Progress = { events: [], calls: 0, pageToken: "", finished: false };

function useWay(label: string, field: string, filters: Params): Way {
  const { q, tenant, type } = filters;
  const step = async ({ events, calls, pageToken }: Progress): Promise<Progress> => {
    const request = { [field]: q, tenant, type, ...period(filters), pageToken };
    const found = await history.listEvents({ ...request, pageSize: MATCHES_AT_A_TIME });
    return {
      events: [...events, ...found.events],
      calls: calls + 1,
      pageToken: found.nextPageToken,
      backTo: found.searchedBackTo,
      finished: !found.nextPageToken,
    };
  };
  const enough = (now: Progress, began: Progress) =>
    now.events.length - began.events.length >= MATCHES_AT_A_TIME ||
    now.calls - began.calls >= CALLS_AT_A_TIME;
  return { label, ...useSteps(UNSTARTED, step, enough) };
}

function Reach({ way: { label, state, running, error } }: { way: Way }) {
  const { events, backTo, finished } = state;
  return (
    <li class={error ? "bad" : finished ? "good" : running ? "busy" : "warn"}>
      <strong>{label}</strong>
      <small>
        {plural(events.length, "match", "matches")}
        {finished && " in all"}
        {!finished && backTo && (
          <>
            {running ? " so far, back to " : ", stopped at "}
            <Time at={backTo} />
          </>
        )}
        {!finished && !backTo && (running ? " so far" : ", not searched")}
        {!!error && `. ${describe(error)}`}
      </small>
    </li>
  );
}

/** What became of an event's deliveries, which is what a search is usually meant to find out. */
function Outcomes({ event: { id: eventId, state } }: { event: Event }) {
  const load = (call: Call) => deliveries.listDeliveries({ eventId }, call);
  const { data } = useQuery(eventId, load, 15_000);
  if (!data) return null;
  if (data.deliveries.length === 0) {
    return state === Event_State.RELAYED ? (
      <span class="muted">No endpoint</span>
    ) : (
      <EventBadge state={state} />
    );
  }
  const states = [...new Set(data.deliveries.map((delivery) => delivery.state))];
  return (
    <span class="badges wrap">
      {states.map((it) => (
        <Badge key={it} {...(DELIVERY_STATES.get(it) ?? UNKNOWN)} />
      ))}
    </span>
  );
}

/** The part of a payload around the first place where it has `text`. */
function Excerpt({ payload, text }: { payload: string; text: string }) {
  const lower = (it: string) => it.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
  const at = lower(payload).indexOf(lower(text));
  if (at < 0) return <code class="muted">{payload.slice(0, 200)}</code>;
  const [from, end] = [Math.max(at - 16, 0), at + text.length];
  return (
    <code class="muted">
      {from > 0 && "…"}
      {payload.slice(from, at)}
      <mark>{payload.slice(at, end)}</mark>
      {payload.slice(end, end + 200)}
    </code>
  );
}

/** Each event once, under the first way that found it. Exact matches come first. */
function merged(ways: Way[]) {
  const rows = new Map<string, { event: Event; by: string; exact: boolean }>();
  for (const way of ways) {
    for (const event of way.state.events) {
      const exact = way !== ways.at(-1);
      if (!rows.has(event.id)) rows.set(event.id, { event, by: way.label, exact });
    }
  }
  const time = ({ createdAt }: Event) => (createdAt ? timestampMs(createdAt) : 0);
  return [...rows.values()].sort(
    (a, b) => Number(b.exact) - Number(a.exact) || time(b.event) - time(a.event),
  );
}

/** It searches once. Give it a new `key` to search again. */
export function EventSearch({ filters }: { filters: Params }) {
  const ways = [
    useWay("Idempotency key", "idempotencyKey", filters),
    useWay("Indexed value", "value", filters),
    useWay("Ordering key", "orderingKey", filters),
    useWay("Payload text", "contains", filters),
  ];
  const rows = merged(ways);
  const running = ways.some((way) => way.running);
  const finished = ways.every((way) => way.state.finished);
  const press = () => ways.forEach((way) => (running ? way.stop() : way.carryOn()));
  return (
    <div class="list">
      <div class="reach">
        <ul aria-label="How far the search has come">
          {ways.map((way) => (
            <Reach key={way.label} way={way} />
          ))}
        </ul>
        {!finished && (
          <button data-once onClick={press}>
            {running ? "Stop" : "Search further"}
          </button>
        )}
        {running && <progress aria-label="Searching" />}
      </div>
      {rows.length > 0 && (
        <Table
          rows={rows}
          id={({ event }) => event.id}
          href={({ event }) => `/events/${event.id}`}
          columns={[
            { label: "Type", cell: ({ event }) => event.type },
            { label: "Deliveries", cell: ({ event }) => <Outcomes event={event} /> },
            !ownKey().tenant && { label: "Tenant", cell: ({ event }) => event.tenant },
            { label: "Found by", cell: ({ by }) => <span class="nowrap">{by}</span> },
            {
              label: "Payload",
              cell: ({ event }) => <Excerpt payload={event.payload} text={filters.q ?? ""} />,
              class: "wide",
            },
            { label: "Emitted", cell: ({ event }) => <Time at={event.createdAt} />, class: "end" },
          ]}
        />
      )}
      {rows.length === 0 && !running && (
        <Empty title={finished ? "No event matches" : "No event so far"}>
          <p>Redacted fields are never searched, and pruned events are gone.</p>
        </Empty>
      )}
    </div>
  );
}
