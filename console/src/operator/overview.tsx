import { Key_Permission } from "@api/key";
import { Link } from "wouter-preact";

import { endpoints } from "../lib/api";
import { count, roughly } from "../lib/format";
import { gather, page } from "../lib/paging";
import { useQuery } from "../lib/query";
import { can, ownKey } from "../lib/session";
import { endpointTable } from "../views/endpoint-list";
import { Loaded } from "../ui/loaded";
import { Badge, Card, Heading } from "../ui/parts";
import { Table } from "../ui/table";
import { backlog } from "./api";
import { Holds } from "./holds";
import { SourcesCard } from "./sources";
import { LATE_SECONDS, Services } from "./status";
import { TrafficCharts, WindowFilter } from "./traffic";

function Figure({ label, value, hint }: { label: string; value: bigint; hint: string }) {
  return (
    <div title={hint}>
      <dt>{label}</dt>
      <dd>{count(value)}</dd>
    </div>
  );
}

function Oldest({ age = 0n }: { age?: bigint }) {
  if (age < 1) return null;
  const label = `Oldest: ${roughly(Number(age))}`;
  return <Badge label={label} tone={age >= LATE_SECONDS ? "bad" : "plain"} />;
}

function EventBacklog() {
  const query = useQuery("events", (call) => backlog.getBacklog({}, call));
  return (
    <Card title="Event backlog" aside={<Oldest age={query.data?.oldestAgeSeconds} />}>
      <Loaded query={query}>
        {({ waiting, inFlight }) => (
          <dl class="figures">
            <Figure label="Waiting" value={waiting} hint="No relay has claimed them." />
            <Figure label="In flight" value={inFlight} hint="A relay has them." />
          </dl>
        )}
      </Loaded>
    </Card>
  );
}

function DeliveryBacklog() {
  const query = useQuery("deliveries", (call) => backlog.getDeliveryBacklog({}, call));
  return (
    <Card title="Delivery backlog" aside={<Oldest age={query.data?.oldestAgeSeconds} />}>
      <Loaded query={query}>
        {({ ready, inFlight, backingOff, held }) => (
          <dl class="figures">
            <Figure label="Ready" value={ready} hint="They wait for nothing but a sender." />
            <Figure label="In flight" value={inFlight} hint="A sender has them." />
            <Figure label="Backing off" value={backingOff} hint="They wait for a retry." />
            <Figure label="Held" value={held} hint="They wait for their endpoint." />
          </dl>
        )}
      </Loaded>
    </Card>
  );
}

function Unhealthy() {
  const query = useQuery(
    "unhealthy",
    (call) =>
      gather(async (paging) => {
        const found = await endpoints.listEndpoints({ ...paging, unhealthy: true }, call);
        return page(found.endpoints, found);
      }, 5),
    5000,
  );
  const more = query.data?.next && <Link href="/endpoints?health=unhealthy">See all</Link>;
  return (
    <Card title="Failing endpoints" aside={more}>
      <Loaded query={query}>
        {({ rows, next }) =>
          rows.length > 0 ? (
            <Table {...endpointTable(!ownKey().tenant)} rows={rows} />
          ) : (
            <p class="inset muted">
              {query.error
                ? "None was failing at the last check."
                : next
                  ? "None among the first."
                  : "No endpoint is failing."}
            </p>
          )
        }
      </Loaded>
    </Card>
  );
}

export function OverviewPage() {
  const operator = can(Key_Permission.OPERATE);
  return (
    <>
      <Heading title="Overview">{operator && <WindowFilter />}</Heading>
      {operator && <Holds />}
      <Services />
      <div class="backlogs">
        <EventBacklog />
        <DeliveryBacklog />
      </div>
      <SourcesCard />
      {operator ? (
        <TrafficCharts />
      ) : (
        <p class="muted">
          Charts of traffic need a key that has <code>OPERATE</code>.
        </p>
      )}
      <Unhealthy />
    </>
  );
}
