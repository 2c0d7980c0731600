import { Event_State } from "@api/history";

import { page } from "../lib/paging";
import { period, statesNamed, useParams } from "../lib/params";
import { ownKey } from "../lib/session";
import { EndpointFilter } from "../views/delivery-endpoint";
import { UNKNOWN } from "../views/looks";
import { Filters, PeriodFilter, StateFilter, TextFilter } from "../ui/filters";
import { List } from "../ui/list";
import { Badge, Empty, Heading, type Look, Time } from "../ui/parts";
import { history } from "./api";

const STATES = new Map<Event_State, Look>([
  [Event_State.SCHEDULED, { label: "Scheduled", tone: "busy" }],
  [Event_State.WAITING, { label: "Waiting", tone: "busy" }],
  [Event_State.RELAYED, { label: "Relayed", tone: "good" }],
  [Event_State.DEAD_LETTERED, { label: "Dead-lettered", tone: "bad" }],
  [Event_State.DISCARDED, { label: "Discarded", tone: "plain" }],
]);

export function EventBadge({ state }: { state: Event_State }) {
  return <Badge {...(STATES.get(state) ?? UNKNOWN)} />;
}

export function EventsPage() {
  const params = useParams();
  const manyTenants = !ownKey().tenant;
  return (
    <>
      <Heading title="Events" about="What was emitted. Open one to see what became of it." />
      <div class="card">
        <Filters>
          <TextFilter name="type" label="Type" hint="Type, or invoice.*" />
          {manyTenants && <TextFilter name="tenant" label="Tenant" />}
          <TextFilter name="channel" label="Channel" />
          <EndpointFilter />
          <StateFilter states={STATES} />
          <PeriodFilter />
        </Filters>
        <List
          load={async (paging, call) => {
            const { tenant, type, channel, endpoint: endpointId } = params;
            const states = statesNamed(params.state, STATES);
            const request = { tenant, type, channel, endpointId, states, ...period(params) };
            const found = await history.listEvents({ ...request, ...paging }, call);
            return page(found.events, found);
          }}
          id={(row) => row.id}
          href={(row) => `/events/${row.id}`}
          columns={[
            { label: "Type", cell: (row) => row.type },
            {
              label: "State",
              cell: (row) => (
                <span class="badges wrap">
                  <EventBadge state={row.state} />
                  {row.schemaViolation && <Badge label="Breaks its schema" tone="warn" />}
                </span>
              ),
            },
            manyTenants && { label: "Tenant", cell: (row) => row.tenant },
            {
              label: "Payload",
              cell: (row) => <code class="muted">{row.payload.slice(0, 200)}</code>,
              class: "wide",
            },
            { label: "Emitted", cell: (row) => <Time at={row.createdAt} />, class: "end" },
          ]}
          empty={
            <Empty title="No events yet">
              <p>Emit one in SQL, and it appears here:</p>
              <code>{`SELECT postern.emit('invoice.paid', '{"invoice": 42}', tenant => 'acme');`}</code>
            </Empty>
          }
        />
      </div>
    </>
  );
}
