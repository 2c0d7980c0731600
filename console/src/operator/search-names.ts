// Finds the things, other than events, that a text is the id or the name of.

import { Key_Permission } from "@api/key";
import { Code } from "@connectrpc/connect";

import { endpointName } from "../kinds";
import { catalog, deliveries, endpoints } from "../lib/api";
import { isCode } from "../lib/errors";
import { gather, page } from "../lib/paging";
import type { Call } from "../lib/query";
import { can, keys } from "../lib/session";
import { history, tenants } from "./api";
import { tenantHref, typeHref } from "./links";

export interface Named {
  what: string;
  name: string;
  href: string;
}

// Any text can be searched for, so being told that it is no id or another's tenant is no failure.
const NO_MATCH = [Code.NotFound, Code.InvalidArgument, Code.PermissionDenied];

async function unlessAbsent<T>(answer: Promise<T>): Promise<T | undefined> {
  try {
    return await answer;
  } catch (error) {
    if (NO_MATCH.some((code) => isCode(error, code))) return undefined;
    throw error;
  }
}

const BY_PREFIX = new Map<string, [string, (id: { id: string }, call: Call) => Promise<unknown>]>([
  ["evt", ["/events", history.getEvent]],
  ["dlv", ["/deliveries", deliveries.getDelivery]],
  ["ep", ["/endpoints", endpoints.getEndpoint]],
]);

/** The page of what has this id, or "". A host's own keys can look like Postern's ids. */
export async function pageOfId(id: string, call: Call): Promise<string> {
  const [path, get] = BY_PREFIX.get(/^([a-z]+)_\w+$/.exec(id)?.[1] ?? "") ?? [];
  return get && (await unlessAbsent(get({ id }, call))) ? `${path}/${id}` : "";
}

async function tenantNamed(tenant: string, call: Call): Promise<Named[]> {
  const [registered, itsEndpoints, itsEvents] = await Promise.all([
    unlessAbsent(tenants.getTenant({ id: tenant }, call)),
    unlessAbsent(endpoints.listEndpoints({ tenant, pageSize: 1 }, call)),
    unlessAbsent(history.listEvents({ tenant, pageSize: 1 }, call)),
  ]);
  const known = registered ?? itsEndpoints?.endpoints[0] ?? itsEvents?.events[0];
  return known ? [{ what: "Tenant", name: tenant, href: tenantHref(tenant) }] : [];
}

async function endpointsNamed(externalId: string, call: Call): Promise<Named[]> {
  const { rows } = await gather(async (paging) => {
    const found = await endpoints.listEndpoints({ externalId, ...paging }, call);
    return page(found.endpoints, found);
  }, 25);
  return rows.map((endpoint) => ({
    what: `Endpoint of ${endpoint.tenant || "all tenants"}, by its external id`,
    name: endpointName(endpoint),
    href: `/endpoints/${endpoint.id}`,
  }));
}

async function typeNamed(name: string, call: Call): Promise<Named[]> {
  const { types } = await catalog.listTypes({ name }, call);
  return types.map(() => ({ what: "Event type", name, href: typeHref(name) }));
}

async function keyNamed(id: string, call: Call): Promise<Named[]> {
  if (!id.startsWith("key_") || !can(Key_Permission.MANAGE_KEYS)) return [];
  const { rows } = await gather(async (paging) => {
    const found = await keys.listKeys(paging, call);
    return page(found.keys, found);
  }, 2000);
  const key = rows.find((it) => it.id === id);
  return key ? [{ what: "Key", name: key.name || id, href: "/keys" }] : [];
}

export async function findNamed(text: string, call: Call): Promise<Named[]> {
  const finders = [tenantNamed, endpointsNamed, typeNamed, keyNamed];
  const found = await Promise.all(finders.map((find) => unlessAbsent(find(text, call))));
  return found.flatMap((named) => named ?? []);
}
