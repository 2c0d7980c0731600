import {
  type Attempt,
  type Delivery,
  Delivery_ExhaustedReason as Reason,
  Delivery_State,
} from "@api/delivery";
import { Key_Permission } from "@api/key";
import type { ComponentChildren } from "preact";
import { Link } from "wouter-preact";

import { deliveries, endpoints, recovery } from "../lib/api";
import { count, precisely, seconds } from "../lib/format";
import { useQuery } from "../lib/query";
import { can, ownKey } from "../lib/session";
import { Action } from "../ui/action";
import { Body, Copyable } from "../ui/code";
import { Loaded } from "../ui/loaded";
import { Badge, Card, Empty, Fact, Facts, Heading, Notice, Time } from "../ui/parts";
import { Blockers, queued } from "./blocker";
import { DeliveryBadge } from "./delivery-list";
import { canManage, canReadResponses } from "./endpoint-access";
import { EndpointName } from "./endpoint-name";
import { attemptLook } from "./looks";

const WHY_EXHAUSTED = new Map([
  [Reason.OUT_OF_ATTEMPTS, "Every attempt failed."],
  [Reason.EVENT_EXPIRED, "The event expired before it could be delivered."],
  [Reason.GAVE_UP, "The endpoint had been failing for too long."],
  [Reason.ENDPOINT_DELETED, "The endpoint was deleted."],
  [Reason.DISCARDED, "It was discarded."],
  [Reason.REJECTED, "A listener rejected it."],
  [Reason.TOO_OLD, "It had waited for longer than deliveries are kept waiting."],
  [Reason.TYPE_HIDDEN, "Its type is not one for customers."],
]);

interface AttemptProps {
  attempt: Attempt;
  latest: boolean;
  /** The server keeps the response from this key. */
  withheld: boolean;
}

function AttemptRow({ attempt, latest, withheld }: AttemptProps) {
  const response = new TextDecoder().decode(attempt.response);
  const look = attemptLook(attempt);
  const cut = attempt.response.length >= 4096;
  return (
    <details class="disclosure" open={latest}>
      <summary>
        <strong>Attempt {attempt.number}</strong>
        <Badge {...look} />
        <span class="muted">{attempt.duration && precisely(seconds(attempt.duration))}</span>
        <Time at={attempt.startedAt} />
      </summary>
      <Facts>
        <Fact name="Started">
          <Time at={attempt.startedAt} exact />
        </Fact>
        <Fact name="Sent to">{attempt.url && <code>{attempt.url}</code>}</Fact>
        <Fact name="Error">{attempt.error !== look.label && attempt.error}</Fact>
        <Fact name="Response">
          {withheld ? "Only the host may read it." : !response && "No body was recorded."}
        </Fact>
      </Facts>
      {response && <Body text={response} what={cut ? "Response, first 4 KiB" : "Response"} />}
    </details>
  );
}

function Attempts({ delivery, withheld }: { delivery: Delivery; withheld: boolean }) {
  const { attempts, attemptCount } = delivery;
  const some = attemptCount > attempts.length && `The latest ${attempts.length} of `;
  return (
    <Card title="Attempts" aside={some && <span class="muted">{some + count(attemptCount)}</span>}>
      {attempts.length === 0 && <Empty title="No attempt has finished" />}
      {attempts.toReversed().map((attempt, i) => (
        <AttemptRow key={attempt.number} attempt={attempt} latest={i === 0} withheld={withheld} />
      ))}
    </Card>
  );
}

interface Props {
  id: string;
  /** Shows the event's id, where there is a page for it. */
  event?: (id: string) => ComponentChildren;
}

function Details({ delivery, event }: { delivery: Delivery } & Pick<Props, "event">) {
  const { id, state, endpointId, eventId, url, requestBody } = delivery;
  // It is undefined while it loads, and if it has been deleted.
  const { data: endpoint } = useQuery(endpointId, (call) =>
    endpoints.getEndpoint({ id: endpointId }, call),
  );
  const canRetry = endpoint
    ? canManage(endpoint)
    : can(Key_Permission.MANAGE_ENDPOINTS) && !ownKey().tenant;
  return (
    <>
      <Heading
        title={delivery.type || "Delivery"}
        back={{ href: "/deliveries", label: "Deliveries" }}
        badge={<DeliveryBadge delivery={delivery} />}
      >
        {canRetry && state !== Delivery_State.PENDING && (
          <Action
            class={state === Delivery_State.DELIVERED ? "" : "primary"}
            run={() => recovery.retryDelivery({ id })}
            done={(retried) => queued(retried, "Queued again.")}
          >
            {state === Delivery_State.DELIVERED ? "Send again" : "Retry now"}
          </Action>
        )}
      </Heading>
      {state === Delivery_State.EXHAUSTED && (
        <Notice tone="warn" title="No more attempts will be made">
          {WHY_EXHAUSTED.get(delivery.exhaustedReason)}
        </Notice>
      )}
      {!delivery.settledAt && endpoint && <Blockers endpoint={endpoint} />}
      <div class="card">
        <Facts>
          <Fact name="Delivery">
            <Copyable value={id} what="delivery's id" />
          </Fact>
          <Fact name="Event">{event?.(eventId) ?? <code>{eventId}</code>}</Fact>
          <Fact name="Endpoint">
            <Link href={`/endpoints/${endpointId}`}>
              <EndpointName id={endpointId} />
            </Link>
          </Fact>
          <Fact name="Tenant">{event && delivery.tenant}</Fact>
          <Fact name="Sequence">{count(delivery.sequence)}</Fact>
          <Fact name="Created">
            <Time at={delivery.createdAt} exact />
          </Fact>
          <Fact name="Next attempt">
            {delivery.nextAttemptAt && <Time at={delivery.nextAttemptAt} exact />}
          </Fact>
          <Fact name="Settled">{delivery.settledAt && <Time at={delivery.settledAt} exact />}</Fact>
        </Facts>
      </div>
      <div class="columns">
        <Attempts delivery={delivery} withheld={!!endpoint && !canReadResponses(endpoint)} />
        <Card title="Request">
          {url && (
            <p class="inset">
              <code>POST {url}</code> <span class="muted">(the endpoint's current URL)</span>
            </p>
          )}
          {requestBody ? (
            <Body text={requestBody} what="Body of every attempt" />
          ) : (
            <Empty title="No body to show">
              <p>Only an HTTP endpoint's deliveries have one, until their event is pruned.</p>
            </Empty>
          )}
        </Card>
      </div>
    </>
  );
}

export function DeliveryPage({ id, event }: Props) {
  const query = useQuery(id, (call) => deliveries.getDelivery({ id }, call));
  return <Loaded query={query}>{(found) => <Details delivery={found} event={event} />}</Loaded>;
}
