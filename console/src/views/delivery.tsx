import { type Delivery, Delivery_ExhaustedReason as Reason, Delivery_State } from "@api/delivery";
import type { Endpoint } from "@api/endpoint";
import { Key_Permission } from "@api/key";
import type { ComponentChildren } from "preact";
import { Link } from "wouter-preact";

import { kindOf } from "../kinds";
import { deliveries, recovery } from "../lib/api";
import { count } from "../lib/format";
import { useQuery } from "../lib/query";
import { can, ownKey } from "../lib/session";
import { Action } from "../ui/action";
import { Body, Copyable } from "../ui/code";
import { Loaded } from "../ui/loaded";
import { Card, Empty, Fact, Facts, Heading, Notice, Time } from "../ui/parts";
import { Blockers, queued } from "./blocker";
import { Attempts } from "./delivery-attempts";
import { useEndpoint } from "./delivery-endpoint";
import { DeliveryBadge } from "./delivery-list";
import { canManage, canReadResponses } from "./endpoint-access";
import { EndpointName } from "./endpoint-name";

const WHY_EXHAUSTED = new Map([
  [Reason.OUT_OF_ATTEMPTS, "Every attempt failed."],
  [Reason.EVENT_EXPIRED, "The event expired before it could be delivered."],
  [Reason.GAVE_UP, "The endpoint had been failing for too long."],
  [Reason.ENDPOINT_DELETED, "The endpoint was deleted."],
  [Reason.DISCARDED, "It was discarded."],
  [Reason.REJECTED, "A listener rejected it."],
  [Reason.TOO_OLD, "It had waited for longer than deliveries are kept waiting."],
  [Reason.TYPE_HIDDEN, "Its type is not one for customers."],
  [Reason.UNFIT, "Its destination can never take it. The last attempt says why."],
  [Reason.CANCELLED, "The endpoint's transformation skipped it."],
]);

interface PartProps {
  delivery: Delivery;
  endpoint?: Endpoint;
}

function Retry({ delivery: { id, state, transformed }, endpoint }: PartProps) {
  const delivered = state === Delivery_State.DELIVERED;
  const retry = (transformAgain: boolean) => ({
    run: () => recovery.retryDelivery({ id, transformAgain }),
    done: (retried: Delivery) => queued(retried, "Queued again."),
  });
  return (
    <>
      <Action class={delivered ? "" : "primary"} {...retry(false)}>
        {delivered ? "Send again" : "Retry now"}
      </Action>
      {(transformed || !!endpoint?.transformation) && (
        <Action {...retry(true)}>Transform and send again</Action>
      )}
    </>
  );
}

function Request({ delivery: { url, requestBody, transformed }, endpoint }: PartProps) {
  // A transformation can choose another method.
  const method = endpoint && !transformed && kindOf(endpoint).method;
  return (
    <Card title="Request">
      {url && (
        <p class="inset">
          <code>{method ? `${method} ${url}` : url}</code>{" "}
          <span class="muted">(the endpoint's current URL)</span>
        </p>
      )}
      {requestBody ? (
        <Body
          text={requestBody}
          what={transformed ? "Body, as last transformed" : "Body of every attempt"}
        />
      ) : (
        <Empty title="No body to show">
          <p>
            {transformed || endpoint?.transformation
              ? "A transformation has yet to make it, or made it of fields that are redacted."
              : "Its event has been pruned, or its endpoint is of a kind whose bodies are not kept."}
          </p>
        </Empty>
      )}
    </Card>
  );
}

interface Props {
  id: string;
  /** Shows the event's id, where there is a page for it. */
  event?: (id: string) => ComponentChildren;
}

function Details({ delivery, event }: { delivery: Delivery } & Pick<Props, "event">) {
  const { id, state, endpointId, eventId } = delivery;
  const endpoint = useEndpoint(endpointId);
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
          <Retry delivery={delivery} endpoint={endpoint} />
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
          <Fact name="Emitted">{delivery.emittedAt && <Time at={delivery.emittedAt} exact />}</Fact>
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
        <Request delivery={delivery} endpoint={endpoint} />
      </div>
    </>
  );
}

export function DeliveryPage({ id, event }: Props) {
  const query = useQuery(id, (call) => deliveries.getDelivery({ id }, call));
  return <Loaded query={query}>{(found) => <Details delivery={found} event={event} />}</Loaded>;
}
