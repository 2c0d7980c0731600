import { type Event, Event_State, type Verdict, Verdict_Reason as Reason } from "@api/history";
import { Key_Permission } from "@api/key";
import { useState } from "preact/hooks";
import { Link } from "wouter-preact";

import { capitalised, sentence } from "../lib/format";
import { page } from "../lib/paging";
import { useQuery } from "../lib/query";
import { can } from "../lib/session";
import { EndpointName } from "../views/endpoint-name";
import { Body, Copyable } from "../ui/code";
import { List } from "../ui/list";
import { Loaded } from "../ui/loaded";
import {
  Badge,
  Card,
  Chips,
  Empty,
  Fact,
  Facts,
  Heading,
  Notice,
  Time,
  type Tone,
} from "../ui/parts";
import { history } from "./api";
import { RequeueButton } from "./dead-letters";
import { EventBadge } from "./events";
import { TenantLink, typeHref } from "./links";

const TONES: [Tone, Reason[]][] = [
  ["good", [Reason.DELIVERED]],
  ["busy", [Reason.NOT_DUE, Reason.NOT_RELAYED, Reason.QUEUED, Reason.IN_FLIGHT, Reason.BEHIND]],
  ["warn", [Reason.FAILED, Reason.REFUSED, Reason.PAUSED, Reason.HELD, Reason.MISSED]],
  ["bad", [Reason.EXHAUSTED, Reason.DEAD_LETTERED, Reason.GONE, Reason.BREAKER_OPEN]],
];

function VerdictBadge({ reason }: { reason: Reason }) {
  const tone = TONES.find(([, reasons]) => reasons.includes(reason))?.[0] ?? "plain";
  return <Badge label={sentence(Reason[reason])} tone={tone} />;
}

function Why({ verdict: { detail, behind } }: { verdict: Verdict }) {
  return (
    <span>
      {capitalised(detail)}{" "}
      {behind && <Link href={`/deliveries/${behind}`}>See the one in front.</Link>}
    </span>
  );
}

function Explanation({ id }: { id: string }) {
  const [summary, setSummary] = useState("");
  return (
    <Card title="What became of it">
      {summary && <p class="inset">{summary}</p>}
      <List
        load={async (paging, call) => {
          const found = await history.explainEvent({ id, ...paging }, call);
          setSummary(found.state === Event_State.RELAYED ? "" : capitalised(found.summary));
          return page(found.verdicts, found);
        }}
        id={(row) => row.endpointId}
        href={(row) =>
          row.deliveryId ? `/deliveries/${row.deliveryId}` : `/endpoints/${row.endpointId}`
        }
        columns={[
          {
            label: "Endpoint",
            cell: (row) => row.attemptUrl || row.url || <EndpointName id={row.endpointId} />,
          },
          { label: "Verdict", cell: (row) => <VerdictBadge reason={row.reason} /> },
          { label: "Why", cell: (row) => <Why verdict={row} />, class: "prose" },
          { label: "When", cell: (row) => row.time && <Time at={row.time} />, class: "end" },
        ]}
        empty={
          <Empty title="No endpoint could have had it">
            <p>There is none for its tenant, and none for all tenants.</p>
          </Empty>
        }
      />
    </Card>
  );
}

function Details({ event }: { event: Event }) {
  const { tenant, channels, deliverAt, expiresAt, redact } = event;
  return (
    <Card title="Details">
      <Facts>
        <Fact name="Id">
          <Copyable value={event.id} what="event's id" />
        </Fact>
        <Fact name="Tenant">{tenant && <TenantLink id={tenant} />}</Fact>
        <Fact name="Channels">{channels.length > 0 && <Chips items={channels} />}</Fact>
        <Fact name="Source">{event.source}</Fact>
        <Fact name="Emitted">
          <Time at={event.createdAt} exact />
        </Fact>
        <Fact name="Due">{deliverAt && <Time at={deliverAt} exact />}</Fact>
        <Fact name="Expires">{expiresAt && <Time at={expiresAt} exact />}</Fact>
        <Fact name="Idempotency key">{event.idempotencyKey}</Fact>
        <Fact name="Ordering key">{event.orderingKey}</Fact>
        <Fact name="Trace">{event.traceparent}</Fact>
        <Fact name="Redacted">{redact.length > 0 && <Chips items={redact} />}</Fact>
        <Fact name="Blanked">
          {event.blanked && "Those fields are gone from storage, so it cannot be sent again."}
        </Fact>
      </Facts>
    </Card>
  );
}

export function EventPage({ id }: { id: string }) {
  const query = useQuery(id, (call) => history.getEvent({ id }, call), 4000);
  return (
    <Loaded query={query}>
      {(event) => (
        <>
          <Heading
            title={event.type}
            back={{ href: "/events", label: "Events" }}
            badge={<EventBadge state={event.state} />}
          >
            {event.state === Event_State.DEAD_LETTERED && can(Key_Permission.OPERATE) && (
              <RequeueButton eventId={id} type={event.type} />
            )}
          </Heading>
          {event.schemaViolation && (
            <Notice
              tone="warn"
              title="It broke its type's schema"
              action={<Link href={typeHref(event.type)}>See the schema</Link>}
            >
              <code>{event.schemaViolation}</code>
            </Notice>
          )}
          <Explanation id={id} />
          <div class="columns">
            <Details event={event} />
            <div class="card">
              <Body text={event.payload} what="Payload" />
            </div>
          </div>
        </>
      )}
    </Loaded>
  );
}
