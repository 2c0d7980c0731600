// Calls of every public RPC, in the environment that has the history. Most are aimed both at a new
// tenant, whose few rows lie among the history, and at the tenant that owns it.

import assert from "node:assert/strict";

import { duration, timestamp, until } from "../../harness/index.js";
import {
  OLD_TENANT,
  OLD_TYPE,
  oldDeliveries,
  oldEvents,
  oldTraffic,
  recordUsage,
  StoredChain,
} from "../../harness/storage/index.js";
import { appendInSql } from "../audit-support.js";
import { EVER, finish, ONCE, verdictOn } from "../history-support.js";
import { inbox, leasesOf } from "../pull-support.js";
import { HOUR, inTurn, refused } from "../support.js";
import { archiveNewChain } from "./archive.js";

const tenant = "acme";
const TENANTS = [{}, { tenant }, { tenant: OLD_TENANT }];
const LONG_AGO = 40;

// Each step is given the Site, and `old`: the history's `count` of rows and its two endpoints.
export const CALLS = {
  async history(site, old) {
    const { api } = site;
    const hook = await site.hook(inTurn(500), { tenant, policy: ONCE });
    const { event_id } = await api.emit({ type: "test.event", payload: "{}", tenant });
    await site.emitMany(2, { tenant });
    await hook.settled(3);
    const confined = await site.clientWith(["READ"], tenant);
    const endpoints = [hook, old.settled, old.owing].map(({ id }) => ({ endpoint_id: id }));

    await confined.listEvents();
    await confined.listDeliveries();
    for (const filter of [...TENANTS, ...endpoints]) {
      const [event] = (await api.listEvents(filter)).events;
      await api.getEvent(event);
      await api.explainEvent(event);
      const [delivery] = (await api.listDeliveries(filter)).deliveries;
      await api.getDelivery(delivery);
      await api.listDeliveries({ ...filter, states: ["EXHAUSTED"] });
    }
    await api.listDeliveries({ event_id });
    await api.listEvents({ channel: "unused" });
    await api.listDeliveries({ states: ["FAILED"] });
    await api.listDeliveries({ ...endpoints[1], since: timestamp(Date.now() - 240 * HOUR) });
    for (const state of ["SCHEDULED", "DEAD_LETTERED"]) await api.listEvents({ states: [state] });
  },

  async recovery(site, old) {
    const { api } = site;
    const hook = await site.hook(inTurn(500, 500), { tenant, policy: ONCE });
    const endpoint_id = hook.id;
    await finish(api.backfillEndpoint, { endpoint_id, since: EVER });
    const [delivery] = await hook.settled(3);
    await api.retryDelivery(delivery);
    await finish(api.replayDeliveries, { tenant });
    await api.sendTestEvent({ endpoint_id });
    await hook.settled(4);
    await api.resetEndpointHealth({ id: hook.id });
    await finish(api.resetHealth);

    // These jobs go through the whole history, so one step of each is enough.
    const step = { endpoint_id: old.settled.id, dry_run: true };
    await api.replayDeliveries(step);
    await api.replayDeliveries({ ...step, endpoint_id: old.owing.id });
    await api.backfillEndpoint({ ...step, since: EVER });
    await api.discardUnsent({ all: true, dry_run: true });

    await hook.update({ ordered: true, url: `${hook.endpoint.url}?moved` });
    await hook.pause();
    const [, blocked] = await site.emitMany(2, { tenant, ordering_key: "k" });
    await hook.written(6);
    await api.explainEvent({ id: blocked });
    await api.getDeliveryBacklog({ endpoint_id });
    const id = await site.emit({ tenant, deliver_at: new Date(Date.now() + HOUR) });
    await api.explainEvent({ id });
    await finish(api.discardUnsent, { tenant, confirm: true });
    await hook.resume();
  },

  async deadLetters(site) {
    const { api } = site;
    const hook = await site.hook(200, { tenant });
    const id = await site.emit({ tenant, type: "poison" });
    await until(async () => (await api.listDeadLetters()).dead_letters.length > 0);
    await verdictOn(hook, id, "DEAD_LETTERED");
    await api.requeueDeadLetter({ event_id: id });
  },

  async endpoints(site) {
    const { api } = site;
    const hook = await site.hook(200, { tenant, external_id: "crm" });
    const { id } = hook;
    await api.getEndpoint({ id });
    await api.getEndpoint({ tenant, external_id: "crm" });
    await api.getEndpointSecret({ id });
    await api.setEndpointDefaults({ defaults: { policy: { max_in_flight: 8 } } });
    await api.getEndpointDefaults();
    await api.setEndpointDefaults();
    await api.getEndpointHealth({ id });
    await api.rotateEndpointSecret({ id });
    for (const filter of [...TENANTS, { external_id: "crm" }]) await api.listEndpoints(filter);
    const { endpoints } = await api.exportEndpoints({ tenant });
    await api.importEndpoints({ endpoints });
    await api.disableEndpoint({ id });
    await api.deleteEndpoint({ id });
  },

  async tenants(site) {
    const { api } = site;
    const id = "limited";
    await api.setTenant({ tenant: { id, rate_limit: 100 } });
    await api.getTenant({ id });
    const { next_page_token: page_token } = await api.listTenants();
    await api.listTenants({ page_token });
    const hook = await site.hook(200, { tenant: id, channels: ["red"] });
    await site.emit({ tenant: id, channels: ["red"] });
    await site.emitMany(2, { tenant: id, channels: ["red"] });
    await hook.settled(3);
    await api.deleteTenant({ id });
  },

  async repeating({ postern, key }) {
    const api = postern.client(key, { "idempotency-key": "once" });
    const request = { key: { tenant, permissions: ["READ"] } };
    assert.deepEqual(await api.createKey(request), await api.createKey(request));
    await refused(api.deleteTenant({ id: "unknown" }), "NOT_FOUND");
  },

  async listening(site) {
    const { api } = site;
    const box = await inbox(site, { tenant, types: ["job"] });
    await site.emitMany(3, { tenant, type: "job" });
    const [done, failed, released] = await box.take(3);
    await api.extend(leasesOf([done]));
    await api.ack(leasesOf([done]));
    await api.fail({ ...leasesOf([failed]), error: "no" });
    await api.release(leasesOf([released]));
    await api.acceptNonce({ scope: "s", nonce: "n" });
    await api.checkNonce({ scope: "s", nonce: "n" });
  },

  async keys(site) {
    const { api } = site;
    await api.getOwnKey();
    await api.createPortalLink({ tenant });
    await (await site.clientWith(["MANAGE_KEYS"], tenant)).listKeys();
    await api.listKeys();
    await api.revokeKey(await api.createKey({ key: { permissions: ["READ"] } }));
  },

  async catalog({ api }, old) {
    await api.setType({ type: { name: "spare" } });
    for (const refuse of [true, false])
      await api.configureCatalog({ refuse_unknown_types: refuse });
    const { types } = await api.listTypes({ with_use: true });
    assert.equal(types.find(({ name }) => name === OLD_TYPE).use.events, old.count);
    await api.deleteType({ name: "spare" });
  },

  async audit(site) {
    const { api } = site;
    const scope = `tenant:${tenant}`;
    const entry = { scope, actor: "user:7", actor_label: "Ada", action: "a.b", target: "thing:7" };
    const stream = await site.hook(200, {
      tenant,
      kind: "AUDIT_STREAM",
      types: [],
      audit_output: { checkpoints: true },
    });
    await api.appendAuditEntry({ entry: { ...entry, idempotency_key: "once" } });
    await api.appendAuditEntries({ entries: [entry] });
    await stream.settled(1);
    const oldScope = { scope: `tenant:${OLD_TENANT} 1` };
    const filters = [{}, { scope }, oldScope, { actor: "user:7" }, { target: "thing:7" }];
    for (const filter of [...filters, { action: "a.b" }]) await api.listAuditEntries(filter);
    // A chain that is broken and then mended has its fault recorded and then cleared.
    const stored = new StoredChain(site, scope);
    const { sequence } = await api.appendAuditEntry({ entry });
    for (const action of ["forged", entry.action]) {
      await stored.changeEntry(sequence, { action });
      await api.checkpointAudit();
    }
    await api.listAuditChains();
    for (const chain of [{ scope }, oldScope]) {
      await api.readAuditChain(chain);
      await api.verifyAuditChain(chain);
    }
    await until(() => stream.requests.some(({ text }) => text.includes("signed_at")));
    await appendInSql(site);
    await until(
      async () => (await api.listAuditEntries({ scope })).entries[0].recorded_by === "sql",
    );

    await archiveNewChain(site, 3);
    await api.eraseAuditSubject({ subject: "user:7" });
  },

  async operations(site) {
    const { api } = site;
    await api.getStatus();
    await api.getTraffic({ window: duration(HOUR) });
    await api.runPass();
    for (const filter of [...TENANTS, { all_environments: true }]) {
      await api.getBacklog(filter);
      await api.getDeliveryBacklog(filter);
    }
    for (const filter of [...TENANTS, { type: "test.*" }]) await api.listUsage(filter);

    const hook = await site.hook(200, { tenant, critical: true });
    await api.createHold({ scope: "TENANT", tenant });
    await site.emit({ tenant });
    await hook.written(1);
    await site.roundTrip();
    await api.getStatus();
    await api.listHolds();
    await api.releaseHold({ scope: "TENANT", tenant });
    await hook.settled(1);
  },

  async upkeep(site, old) {
    const { api } = site;
    await oldDeliveries(site, old.settled, await oldEvents(site, 3, LONG_AGO), LONG_AGO);
    await oldTraffic(site, LONG_AGO);
    const once = { days: ["2020-01-01"], environments: ["default"], types: ["gone"] };
    await recordUsage(site, { ...once, tenants: [tenant] });
    await api.prune({ dry_run: true });
    for (const { name } of (await api.listChores()).chores) await api.runChore({ name });
  },

  async purging({ api }) {
    await finish(api.purgeTenant, { tenant, confirm: tenant });
  },

  async changingTheMasterKey({ postern }) {
    const masterKey = (args, env) => postern.cli(["master-key", ...args], { env });
    const keys = `${(await masterKey(["generate"])).stdout.trim()},${postern.settings.master_key}`;
    const [first] = JSON.parse((await masterKey(["status", "--json"])).stdout).keys;
    await masterKey(["forget", first.id]);
    for (const role of ["admin", "dispatcher"]) {
      await postern.replicas[role][0].restart({ master_key: keys });
    }
    await masterKey(["reseal"], { POSTERN_MASTER_KEY: keys });
    postern.settings.master_key = keys;
  },
};
