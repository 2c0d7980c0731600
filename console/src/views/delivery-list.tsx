import { type Delivery, Delivery_ExhaustedReason, Delivery_State } from "@api/delivery";
import type { Endpoint } from "@api/endpoint";
import { Key_Permission } from "@api/key";

import { deliveries } from "../lib/api";
import { count, sentence } from "../lib/format";
import { page } from "../lib/paging";
import { period, statesNamed, useParams } from "../lib/params";
import { can, ownKey } from "../lib/session";
import { openDialog } from "../ui/dialog";
import { Filters, PeriodFilter, StateFilter, TextFilter } from "../ui/filters";
import { List } from "../ui/list";
import { Badge, Empty, Heading, Time } from "../ui/parts";
import { EndpointFilter } from "./delivery-endpoint";
import { canManage } from "./endpoint-access";
import { EndpointName } from "./endpoint-name";
import { attemptLook, DELIVERY_STATES, UNKNOWN } from "./looks";
import { ReplayDialog } from "./replay";

export function DeliveryBadge({ delivery }: { delivery: Delivery }) {
  return <Badge {...(DELIVERY_STATES.get(delivery.state) ?? UNKNOWN)} />;
}

function Outcome({ delivery }: { delivery: Delivery }) {
  const last = delivery.attempts.at(-1);
  if (!last && delivery.state === Delivery_State.EXHAUSTED) {
    return <>{sentence(Delivery_ExhaustedReason[delivery.exhaustedReason])}</>;
  }
  // Only an open breaker fails a delivery that has not been tried.
  const untried = delivery.state === Delivery_State.FAILED ? "Breaker open" : "Not tried yet";
  return (
    <span title={last?.error}>
      {last ? attemptLook(last).label : <span class="muted">{untried}</span>}
      {delivery.nextAttemptAt && (
        <span class="muted">
          , next <Time at={delivery.nextAttemptAt} />
        </span>
      )}
    </span>
  );
}

/** Replays what the page's filters select. */
export function ReplayButton({ endpoint }: { endpoint?: Endpoint }) {
  const params = useParams();
  const offered = endpoint ? canManage(endpoint) : can(Key_Permission.MANAGE_ENDPOINTS);
  if (!offered) return null;
  const filters = endpoint ? { ...params, endpoint: endpoint.id } : params;
  return (
    <button onClick={() => openDialog(<ReplayDialog filters={filters} />)}>Replay failures</button>
  );
}

/** One endpoint's deliveries, or everyone's. */
export function DeliveryList({ endpoint }: { endpoint?: Endpoint }) {
  const params = useParams();
  const manyTenants = endpoint ? endpoint.allTenants : !ownKey().tenant;
  return (
    <>
      <Filters>
        <TextFilter name="type" label="Type" hint="Type, or invoice.*" />
        {manyTenants && <TextFilter name="tenant" label="Tenant" />}
        {!endpoint && <EndpointFilter />}
        <StateFilter states={DELIVERY_STATES} />
        <PeriodFilter />
      </Filters>
      <List
        load={async (paging, call) => {
          const { tenant, type, state } = params;
          const states = statesNamed(state, DELIVERY_STATES);
          const endpointId = endpoint?.id ?? params.endpoint;
          const request = { endpointId, tenant, type, states, ...period(params) };
          const found = await deliveries.listDeliveries({ ...request, ...paging }, call);
          return page(found.deliveries, found);
        }}
        id={(row) => row.id}
        href={(row) => `/deliveries/${row.id}`}
        columns={[
          { label: "Type", cell: (row) => row.type || row.id },
          { label: "State", cell: (row) => <DeliveryBadge delivery={row} /> },
          manyTenants && { label: "Tenant", cell: (row) => row.tenant },
          !!endpoint && {
            label: "Id",
            cell: (row) => <code class="muted">{row.id}</code>,
            class: "wide",
          },
          !endpoint && {
            label: "Endpoint",
            cell: (row) => <EndpointName id={row.endpointId} />,
            class: "wide",
          },
          { label: "Last answer", cell: (row) => <Outcome delivery={row} /> },
          { label: "Attempts", cell: (row) => count(row.attemptCount), class: "end" },
          // The period selects by this time, which can be long before the delivery was made.
          {
            label: "Emitted",
            cell: (row) => <Time at={row.emittedAt ?? row.createdAt} />,
            class: "end",
          },
        ]}
        empty={
          <Empty title="No deliveries yet">
            <p>One appears here whenever an event matches an endpoint, or you send a test.</p>
          </Empty>
        }
      />
    </>
  );
}

export function DeliveriesPage() {
  return (
    <>
      <Heading title="Deliveries" about="What was sent, and what came back.">
        <ReplayButton />
      </Heading>
      <div class="card">
        <DeliveryList />
      </div>
    </>
  );
}
