// Fills an environment with every sort of resource, for two tenants and for all tenants.
//
// A resource has a `label` for messages, the `tenant` that it belongs to, `inPortal` if that
// tenant's portal may see it, and `marks`: text that gives it away in an answer.

import assert from "node:assert/strict";

import {
  createAuthority,
  deploy,
  duration,
  QUICK,
  startReceiver,
  until,
} from "../../harness/index.js";
import { claimEvents, oldTraffic, poison } from "../../harness/storage/index.js";
import { allOf } from "../history-support.js";
import { inbox, leasesOf } from "../pull-support.js";
import { Hook, HOUR, pluck } from "../support.js";
import { PERMISSIONS } from "./callers.js";

export const OWNERS = [
  { label: "acme", tenant: "acme" },
  { label: "globex", tenant: "globex" },
  { label: "everyone", tenant: undefined },
];

export const SHOWN_TYPE = "invoice.paid";
export const HIDDEN_TYPE = "signin.code";
export const NONCE = { scope: "receiver", nonce: "once" };
export const SOUGHT = "order-4711";
export const SUBJECT = "user:42";
export const HELD_TENANT = "initech";
export const FAN_OUT_ERROR = "a private error of the database";
export const LABEL = "a private label";
export const EXTERNAL_ID = "a private name";

// Only internal endpoints are reached by this name.
export const INTERNAL_HOST = "localhost";

const SORTS = {
  HTTP: { kind: "HTTP", internal: false },
  internal: { kind: "HTTP", internal: true },
  pull: { kind: "PULL", internal: false },
  stream: { kind: "AUDIT_STREAM", internal: false },
};

// A deployment, and the receivers that all of its environments share.
export async function startDeployment(scope) {
  const authority = await createAuthority(scope);
  const settings = {
    ...QUICK,
    event_max_attempts: 1,
    ca_bundle: authority.bundle,
    portal_transformations: true,
  };
  const postern = await deploy(scope, { settings });
  await poison(postern, FAN_OUT_ERROR);

  const start = async (...args) => (await startReceiver(scope, ...args)).url;
  const inside = (url) => url.replace("127.0.0.1", INTERNAL_HOST);
  const quoteHost = ({ headers }) => ({ status: 500, body: `${headers.host} is down` });
  const tls = await authority.issue("DNS:another.invalid");
  const urls = {
    HTTP: await start(500),
    stream: await start(200),
    internal: inside(await start(quoteHost)),
    wrongCertificate: inside(await start(200, { tls })),
  };
  return { postern, urls };
}

async function addEndpoint(site, urls, owner, sort) {
  const label = `${owner.label}'s ${sort} endpoint`;
  const jobs = `job.${owner.label}`;
  const fields = {
    ...SORTS[sort],
    tenant: owner.tenant,
    all_tenants: !owner.tenant,
    url: urls[sort],
    ...{
      HTTP: { types: [SHOWN_TYPE, "signin.*", "poison"], policy: { max_attempts: 1 } },
      internal: { types: [SHOWN_TYPE], policy: { max_attempts: 1 } },
      pull: { types: [SHOWN_TYPE, jobs] },
      stream: { types: [] },
    }[sort],
  };
  const external_id = `${EXTERNAL_ID} for ${sort}`;
  const described = { ...fields, external_id, description: label, labels: { note: LABEL } };
  const hook =
    sort === "pull"
      ? await inbox(site, described)
      : new Hook(site, await site.postern.endpoint({}, described, site.api));
  const { id } = hook;
  const inPortal = sort === "HTTP";
  return { ...SORTS[sort], ...owner, label, id, marks: [id, label], inPortal, fields, hook, jobs };
}

// Leaves an exhausted delivery, one that is ready, and a lease for each RPC that takes one.
async function fillPullEndpoint(site, endpoint) {
  const { hook, tenant, jobs } = endpoint;
  const first = await hook.take(tenant ? 1 : OWNERS.length);
  await site.api.fail({ ...leasesOf(first), error: "no", permanent: true });
  await site.emitMany(5, { type: jobs, tenant });
  const [ack, fail, release, extend] = pluck(await hook.take(4), "lease");
  endpoint.leases = { ack, fail, release, extend };
  await hook.written(first.length + 5);
}

// Leaves the host's name in a response, an error, the health and the audit log, and a test event
// waiting behind an open breaker.
async function failInternalEndpoint(site, urls, { id, hook, tenant }) {
  const [delivery] = await hook.settled(tenant ? 1 : OWNERS.length);
  const policy = { max_attempts: 1, breaker_threshold: 1, breaker_cooldown: duration(HOUR) };
  await hook.update({ url: urls.wrongCertificate, policy });
  await site.api.retryDelivery(delivery);
  const [{ attempts }] = await hook.attempted(1, 2);
  const health = await hook.becomes((it) => it.circuit_opened_at);
  for (const text of [attempts[0].response, attempts[1].error, health.last_error]) {
    assert.ok(text.includes(INTERNAL_HOST), `the test needs the host's name in "${text}"`);
  }
  await site.api.sendTestEvent({ endpoint_id: id });
}

async function addKey({ api }, label, key) {
  const { id, secret } = await api.createKey({ key: { name: label, ...key } });
  return { ...key, label, id, secret, marks: [id, label] };
}

async function addRegistration({ api }, { tenant }) {
  const label = `${tenant}'s registration`;
  await api.setTenant({ tenant: { id: tenant, name: label } });
  return { label, id: tenant, tenant, marks: [label] };
}

async function addChain({ api }, scope) {
  const action = `private.${scope}`;
  const entry = { scope, action, actor: SUBJECT, actor_label: `a name in ${scope}` };
  const { hash } = await api.appendAuditEntry({ entry });
  const tenant = scope.match(/^tenant:(.*)/)?.[1];
  return { label: scope, scope, tenant, id: action, marks: [action, hash, entry.actor_label] };
}

// Returns the request that archived a chain, which can be repeated to no effect.
async function addArchivedChain({ api, environment }) {
  const scope = "tenant:archived";
  const { hash } = await api.appendAuditEntry({ entry: { scope, action: "a", actor: "b" } });
  await api.checkpointAudit({ environment, scopes: [scope] });
  const request = { scope, first: 1, last: 1, hash: Buffer.from(hash, "hex"), confirm: true };
  await api.archiveAuditChain(request);
  return request;
}

// The events and deliveries as they are now.
export async function readHistory({ api }, endpoints) {
  const events = (await allOf(api.listEvents, { page_size: 500 })).map((event) => {
    const isTest = event.type === "postern.endpoint.test";
    const tested = isTest ? endpoints.find(({ id }) => event.payload.includes(id)) : undefined;
    const { id, type, state, tenant } = event;
    const label = `${tenant || "nobody"}'s ${state} ${type} event`;
    const inPortal = type === SHOWN_TYPE || tested?.inPortal;
    return { label, id, type, state, tenant: tenant || undefined, inPortal, marks: [id] };
  });
  const deliveries = [];
  for (const endpoint of endpoints) {
    for (const { id, type, state, event_id } of await endpoint.hook.deliveries()) {
      const label = `a ${state} ${type} delivery to ${endpoint.label}`;
      const event = events.find((it) => it.id === event_id);
      const inPortal = endpoint.inPortal && event.inPortal;
      const { tenant } = endpoint;
      deliveries.push({ label, id, type, state, tenant, inPortal, marks: [id], endpoint, event });
    }
  }
  return { events, deliveries };
}

export async function fill(site, urls) {
  const { api, environment } = site;
  await api.setType({
    type: {
      name: SHOWN_TYPE,
      customer_visible: true,
      example: "{}",
      schema: "{}",
      search: ["/order"],
    },
  });
  await api.setType({ type: { name: HIDDEN_TYPE, example: "{}", search: ["/order"] } });
  await api.createHold({ scope: "TENANT", tenant: HELD_TENANT, reason: "a private reason" });
  await oldTraffic(site, 0.01);

  const keys = [await addKey(site, "a spare operator's key", { permissions: PERMISSIONS })];
  for (const { tenant, label } of OWNERS) {
    keys.push(await addKey(site, `${label}'s spare key`, { tenant, permissions: ["CONSUME"] }));
    const nonce = { ...NONCE, scope: label };
    await site.postern.client(keys.at(-1).secret).acceptNonce(nonce);
  }
  const tenants = await Promise.all(
    OWNERS.filter(({ tenant }) => tenant).map((owner) => addRegistration(site, owner)),
  );
  const scopes = ["tenant:acme", "tenant:globex", "environment", "platform"];
  const archived = await addArchivedChain(site);
  const chains = await Promise.all(scopes.map((scope) => addChain(site, scope)));
  const endpoints = await Promise.all(
    OWNERS.flatMap((owner) => Object.keys(SORTS).map((it) => addEndpoint(site, urls, owner, it))),
  );

  const payload = JSON.stringify({ order: SOUGHT });
  for (const { tenant } of OWNERS) {
    await site.emit({ tenant, type: SHOWN_TYPE, payload, idempotency_key: SOUGHT });
  }
  await site.emit({ tenant: "acme", type: HIDDEN_TYPE, payload });
  await site.emit({ tenant: "acme", type: "poison" });
  await Promise.all(
    endpoints.map((endpoint) => {
      if (endpoint.kind === "PULL") return fillPullEndpoint(site, endpoint);
      if (endpoint.internal) return failInternalEndpoint(site, urls, endpoint);
      if (endpoint.kind === "AUDIT_STREAM") return endpoint.hook.settled(1);
      return endpoint.hook.settled({ acme: 2, globex: 1 }[endpoint.tenant] ?? 4);
    }),
  );
  await until(async () => (await allOf(api.listEvents, { states: ["WAITING"] })).length === 0);

  // These stay in the outbox, under a claim that does not run out.
  const later = { type: "stuck", deliver_at: new Date(Date.now() + HOUR) };
  const stuck = await Promise.all(OWNERS.map(({ tenant }) => site.emit({ ...later, tenant })));
  await claimEvents(site, stuck, { ago: "-1 hour" });

  const history = await readHistory(site, endpoints);
  return { environment, urls, keys, tenants, chains, archived, endpoints, ...history };
}
