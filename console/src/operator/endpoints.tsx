import { type DeliveryPolicy, type Endpoint, Endpoint_Status } from "@api/endpoint";
import { Key_Permission } from "@api/key";
import type { Duration } from "@bufbuild/protobuf/wkt";

import { kindOf } from "../kinds";
import { endpoints } from "../lib/api";
import { count, precisely, seconds } from "../lib/format";
import { page } from "../lib/paging";
import { useParams } from "../lib/params";
import { useQuery } from "../lib/query";
import { can, ownKey } from "../lib/session";
import type { EndpointParts } from "../views/endpoint";
import { endpointTable } from "../views/endpoint-list";
import { FormDialog, openDialog } from "../ui/dialog";
import { Filters, SelectFilter, TextFilter } from "../ui/filters";
import { List } from "../ui/list";
import { Chips, Empty, Fact, Heading } from "../ui/parts";
import { backlog } from "./api";
import { EndpointEditor } from "./endpoint-editor";
import { TenantLink } from "./links";
import { PortalLinkDialog } from "./portal-link";

function Owed({ endpointId }: { endpointId: string }) {
  const { data } = useQuery(endpointId, (call) => backlog.getDeliveryBacklog({ endpointId }, call));
  if (!data) return null;
  const parts = Object.entries({
    ready: data.ready,
    "in flight": data.inFlight,
    "backing off": data.backingOff,
    held: data.held,
  }).flatMap(([state, value]) => (value > 0 ? `${count(value)} ${state}` : []));
  return <Fact name="Backlog">{parts.join(", ") || "None"}</Fact>;
}

/** The settings that the endpoint overrides, under their own names. */
function overrides(policy?: DeliveryPolicy): string[] {
  const length = (value?: Duration) => value && precisely(seconds(value));
  return Object.entries({
    retry_first_delay: length(policy?.retryFirstDelay),
    retry_max_delay: length(policy?.retryMaxDelay),
    retry_delays: policy?.retryDelays.map(length).join(", "),
    max_attempts: policy?.maxAttempts,
    request_timeout: length(policy?.requestTimeout),
    breaker_threshold: policy?.breakerThreshold,
    breaker_cooldown: length(policy?.breakerCooldown),
    give_up_after: length(policy?.giveUpAfter),
    max_in_flight: policy?.maxInFlight,
    rate_limit: policy?.rateLimit ? `${policy.rateLimit} a second` : undefined,
  }).flatMap(([name, value]) => (value === undefined || value === "" ? [] : `${name}: ${value}`));
}

function Settings({ endpoint }: { endpoint: Endpoint }) {
  const { tenant } = endpoint;
  const labels = Object.entries(endpoint.labels).map(([name, value]) => `${name}=${value}`);
  const policy = overrides(endpoint.policy);
  const options = kindOf(endpoint).options?.(endpoint) ?? [];
  const traits = [
    kindOf(endpoint).label,
    endpoint.ordered && "ordered",
    endpoint.internal && "internal",
    endpoint.critical && "critical",
    endpoint.customerTypesOnly && "customers' types only",
  ];
  return (
    <>
      <Fact name="Tenant">{tenant ? <TenantLink id={tenant} /> : "All tenants"}</Fact>
      <Fact name="Kind">{traits.filter(Boolean).join(", ")}</Fact>
      <Fact name="Options">{options.length > 0 && <Chips items={options} />}</Fact>
      <Fact name="External id">{endpoint.externalId}</Fact>
      <Fact name="Labels">{labels.length > 0 && <Chips items={labels.sort()} />}</Fact>
      <Fact name="Policy">{policy.length > 0 && <Chips items={policy} />}</Fact>
    </>
  );
}

function DisableDialog({ id }: { id: string }) {
  const disable = async () => void (await endpoints.disableEndpoint({ id }));
  return (
    <FormDialog title="Disable this endpoint?" verb="Disable" dangerous submit={disable}>
      <p>It will get no deliveries of the events emitted meanwhile. To keep them, pause it.</p>
    </FormDialog>
  );
}

export const PARTS: EndpointParts = {
  editor: (endpoint) => <EndpointEditor endpoint={endpoint} />,
  settings: (endpoint) => <Settings endpoint={endpoint} />,
  health: ({ id }) => <Owed endpointId={id} />,
  actions: ({ id, status }) =>
    status !== Endpoint_Status.DISABLED && (
      <button onClick={() => openDialog(<DisableDialog id={id} />)}>Disable</button>
    ),
};

function labelled(filter: string | undefined): Record<string, string> {
  if (!filter) return {};
  const at = filter.indexOf("=");
  if (at < 0) throw new Error("label: write it as name=value");
  return { [filter.slice(0, at)]: filter.slice(at + 1) };
}

export function EndpointsPage() {
  const { tenant, external_id: externalId, label, health } = useParams();
  const manyTenants = !ownKey().tenant;
  return (
    <>
      <Heading title="Endpoints" about="Where events go, and how each receiver is doing.">
        {can(Key_Permission.MANAGE_ENDPOINTS) && (
          <>
            <button onClick={() => openDialog(<PortalLinkDialog tenant={tenant} />)}>
              Portal link
            </button>
            <button class="primary" onClick={() => openDialog(<EndpointEditor />)}>
              Add endpoint
            </button>
          </>
        )}
      </Heading>
      <div class="card">
        <Filters>
          {manyTenants && <TextFilter name="tenant" label="Tenant" />}
          <TextFilter name="external_id" label="External id" />
          <TextFilter name="label" label="Label" hint="Label, as name=value" />
          <SelectFilter
            name="health"
            label="Health"
            options={[
              ["", "Any health"],
              ["unhealthy", "Needs attention"],
            ]}
          />
        </Filters>
        <List
          {...endpointTable(manyTenants)}
          load={async (paging, call) => {
            const unhealthy = health === "unhealthy";
            const request = { tenant, externalId, labels: labelled(label), unhealthy };
            const found = await endpoints.listEndpoints({ ...request, ...paging }, call);
            return page(found.endpoints, found);
          }}
          empty={
            <Empty title="No endpoints yet">
              <p>
                Add one, or run <code>postern listen</code> for a receiver in your terminal.
              </p>
            </Empty>
          }
        />
      </div>
    </>
  );
}
