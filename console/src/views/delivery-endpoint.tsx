// How the pages of deliveries come by their endpoint.

import type { Endpoint } from "@api/endpoint";

import { endpointName } from "../kinds";
import { endpoints } from "../lib/api";
import { useParams } from "../lib/params";
import { useQuery } from "../lib/query";
import type { Options } from "../ui/fields";
import { SelectFilter, TextFilter } from "../ui/filters";

const MOST_OFFERED = 100;

/** Undefined without an id, while it loads, and if it has been deleted. */
export function useEndpoint(id = ""): Endpoint | undefined {
  return useQuery(id, async (call) => (id ? endpoints.getEndpoint({ id }, call) : undefined)).data;
}

/** Sets `endpoint`. It offers the chosen tenant's endpoints, or asks for an id if they are many. */
export function EndpointFilter() {
  const { tenant, endpoint: chosen } = useParams();
  const request = { tenant, pageSize: MOST_OFFERED };
  const { data } = useQuery(request, (call) => endpoints.listEndpoints(request, call), Infinity);
  if (data?.nextPageToken) return <TextFilter name="endpoint" label="Endpoint id" />;
  const options: Options = data?.endpoints.map((it) => [it.id, endpointName(it)]) ?? [];
  if (chosen && !options.some(([id]) => id === chosen)) options.push([chosen, chosen]);
  return (
    <SelectFilter name="endpoint" label="Endpoint" options={[["", "Any endpoint"], ...options]} />
  );
}
