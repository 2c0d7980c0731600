// Reads, as an operator, all that a caller has no right to change.

import { leaseEnds } from "../../harness/storage/index.js";
import { allOf } from "../history-support.js";
import { changing, holding, OK, sees, sending } from "./rules.js";

export async function readOffLimits(site, caller, { endpoints, events, keys, chains }) {
  const { api, environment } = site;
  const state = {};

  for (const endpoint of endpoints) {
    const { id, label, kind, hook, jobs } = endpoint;
    if (changing(caller, endpoint) === OK) continue;
    const { health, ...settings } = await api.getEndpoint({ id });
    state[label] = settings;
    // A stream's deliveries and health move with the audit log, whoever writes to that.
    if (sending(caller, endpoint) === OK || kind === "AUDIT_STREAM") continue;
    const consumes = kind === "PULL" && sees(caller, endpoint);
    const deliveries = await hook.deliveries();
    state[`deliveries to ${label}`] = deliveries.filter(({ type }) => !consumes || type !== jobs);
    if (!consumes) state[`health of ${label}`] = health;
  }

  const hidden = (resources, field, stored) =>
    stored.filter((it) =>
      resources.some((known) => known[field] === it[field] && !sees(caller, known)),
    );
  state.events = hidden(events, "id", await allOf(api.listEvents, { page_size: 500 }));
  state.keys = hidden(keys, "id", await allOf(api.listKeys));
  const heads = hidden(chains, "scope", await allOf(api.listAuditChains, { environment }));
  // A portal cannot read its tenant's chain, but its changes are recorded there.
  state.chains = heads
    .filter(({ scope }) => !caller.portal || scope !== `tenant:${caller.tenant}`)
    .map(({ scope, hash }) => [scope, hash]);
  if (caller.foreign || holding(caller, ["OPERATE"]) !== OK) {
    state.holds = (await allOf(api.listHolds)).filter(({ scope }) => scope !== "INSTALLATION");
    state.catalogue = await api.listTypes();
    state.defaults = await api.getEndpointDefaults();
    state.deadLetters = await api.listDeadLetters();
  }
  if (caller.foreign || caller.tenant) state.tenants = await allOf(api.listTenants);
  if (caller.foreign) state.leases = await leaseEnds(site);
  return state;
}
