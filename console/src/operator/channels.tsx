import type { Endpoint } from "@api/endpoint";

import { endpoints } from "../lib/api";
import { count } from "../lib/format";
import { gather, page } from "../lib/paging";
import { useParams, withParams } from "../lib/params";
import { useQuery } from "../lib/query";
import { ownKey } from "../lib/session";
import { Filters, TextFilter } from "../ui/filters";
import { Loaded } from "../ui/loaded";
import { Empty, Heading, Notice } from "../ui/parts";
import { Table } from "../ui/table";
import { EndpointLinks } from "./endpoint-links";

const MOST_ENDPOINTS = 2000;
const MOST_SHOWN = 100;

interface Channel {
  channel: string;
  tenant: string;
  endpointIds: string[];
}

// A channel is stored nowhere but on the events and endpoints that name it.
function channelsOf(all: Endpoint[]): Channel[] {
  const found = new Map<string, Channel>();
  for (const { id, tenant, channels } of all) {
    for (const channel of channels) {
      const key = `${channel} ${tenant}`;
      const row = found.get(key) ?? { channel, tenant, endpointIds: [] };
      row.endpointIds.push(id);
      found.set(key, row);
    }
  }
  return [...found].sort(([a], [b]) => a.localeCompare(b)).map(([, row]) => row);
}

function ChannelTable({ rows }: { rows: Channel[] }) {
  if (rows.length === 0) {
    return (
      <Empty title="No endpoint names a channel">
        <p>An endpoint that has none gets events whatever their channels.</p>
      </Empty>
    );
  }
  return (
    <Table
      rows={rows}
      id={(row) => `${row.channel} ${row.tenant}`}
      href={({ channel, tenant }) => withParams("/events", { channel, tenant })}
      columns={[
        { label: "Channel", cell: (row) => row.channel },
        {
          label: "Tenant",
          cell: (row) => row.tenant || <span class="muted">All tenants</span>,
        },
        {
          label: "Endpoints",
          cell: ({ endpointIds: ids }) => (
            <EndpointLinks ids={ids.slice(0, 3)} total={ids.length} />
          ),
          class: "wide",
        },
      ]}
    />
  );
}

export function ChannelsPage() {
  const { tenant } = useParams();
  const query = useQuery(
    { tenant },
    async (call) => {
      const { rows, next } = await gather(async (paging) => {
        const found = await endpoints.listEndpoints({ tenant, ...paging }, call);
        return page(found.endpoints, found);
      }, MOST_ENDPOINTS);
      return { channels: channelsOf(rows), looked: rows.length, next };
    },
    15_000,
  );
  const { channels = [], looked = 0, next } = query.data ?? {};
  const shown = channels.slice(0, MOST_SHOWN);
  return (
    <>
      <Heading title="Channels" about="Those that endpoints listen to. Open one for its events." />
      {(next || shown.length < channels.length) && (
        <Notice tone="plain">
          These are {count(shown.length)} channels of the first {count(looked)} endpoints. Filter by
          tenant for others.
        </Notice>
      )}
      <div class="card list">
        {!ownKey().tenant && (
          <Filters>
            <TextFilter name="tenant" label="Tenant" />
          </Filters>
        )}
        <Loaded query={query}>{() => <ChannelTable rows={shown} />}</Loaded>
      </div>
    </>
  );
}
