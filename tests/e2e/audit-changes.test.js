// What admin records of a change: only a real one, and from whom it really came.

import assert from "node:assert/strict";

import { PUBLIC_METHODS, test } from "../harness/index.js";
import { oldEvents } from "../harness/storage/index.js";
import { ADMIN_ONLY, append, audit, ENTRY, SCOPE, stored, verdict } from "./audit-support.js";
import { EVER, finish, ONCE } from "./history-support.js";
import { alone, inTurn, pluck, sharing } from "./support.js";

const newest = async ({ api }) => (await api.listAuditEntries({ page_size: 1 })).entries[0];

sharing("a change that is made twice", {}, (test) => {
  test("is recorded once", async (site) => {
    const { api } = site;
    const tenant = "acme";
    const hook = await site.hook(inTurn(500), { tenant, policy: ONCE });
    const event_id = await site.emit({ tenant });
    const [delivery] = await hook.settled(1);
    const late = await site.hook(200, { tenant });
    const key = await api.createKey({ key: { permissions: ["READ"] } });
    await append(site, 1);

    const changes = [
      ["endpoint.pause", () => hook.pause()],
      [
        "endpoint.update",
        () => hook.update({ url: `${hook.endpoint.url}?a`, headers: { a: "b" } }),
      ],
      ["delivery.retry", () => api.retryDelivery(delivery)],
      [
        "endpoint.backfill",
        () => finish(api.backfillEndpoint, { endpoint_id: late.id, since: EVER }),
      ],
      ["delivery.discard", () => finish(api.discardUnsent, { event_id, confirm: true })],
      ["hold.create", () => api.createHold({ tenant, reason: "a" })],
      ["hold.create", () => api.createHold({ tenant, reason: "b" })],
      ["delivery.replay", () => finish(api.replayDeliveries, { endpoint_id: hook.id })],
      ["endpoint.disable", () => api.disableEndpoint(hook)],
      ["endpoint.resume", () => hook.resume()],
      ["type.set", () => api.setType({ type: { name: "a" } })],
      ["catalog.configure", () => api.configureCatalog({ refuse_unknown_types: true })],
      ["endpoint_defaults.set", () => api.setEndpointDefaults({ defaults: { policy: ONCE } })],
      ["tenant.set", () => api.setTenant({ tenant: { id: tenant } })],
      ["tenant.set", () => api.setTenant({ tenant: { id: tenant, metadata: { a: "b", c: "d" } } })],
      ["key.revoke", () => api.revokeKey(key)],
      ["audit.erase", () => api.eraseAuditSubject({ subject: ENTRY.actor })],
      ["tenant.purge", () => finish(api.purgeTenant, { tenant, confirm: tenant })],
      ["tenant.set", () => api.setTenant({ tenant: { id: tenant } })],
      ["tenant.purge", () => finish(api.purgeTenant, { tenant, confirm: tenant })],
      ["hold.create", () => api.createHold({ tenant })],
      ["tenant.purge", () => finish(api.purgeTenant, { tenant, confirm: tenant })],
    ];
    for (const [action, change] of changes) {
      const before = await newest(site);
      await change();
      const entry = await newest(site);
      assert.deepEqual([entry.action, entry.hash === before.hash], [`postern.${action}`, false]);
      await change();
      assert.equal((await newest(site)).hash, entry.hash, action);
    }
  });

  test("resets health once, and leaves updated_at alone the second time", async (site) => {
    const hook = await site.hook(500, { policy: ONCE });
    await site.emit();
    await hook.settled(1);
    await site.api.resetEndpointHealth(hook);
    const [entry, endpoint] = [await newest(site), await site.api.getEndpoint(hook)];
    assert.equal(entry.action, "postern.endpoint.reset_health");
    await site.api.resetEndpointHealth(hook);
    await finish(site.api.resetHealth);
    assert.deepEqual(await hook.resume(), endpoint);
    assert.equal((await newest(site)).hash, entry.hash);
  });
});

test("pruning is recorded only if it deletes something", async (t) => {
  const site = await alone(t, ADMIN_ONLY);
  await site.run(["prune"]);
  await oldEvents(site, 1, 40);
  await site.run(["prune"]);
  const { entries } = await site.api.listAuditEntries({ scope: "platform" });
  assert.deepEqual(pluck(entries, "action"), ["postern.prune"]);
});

test("a caller's address is taken from X-Forwarded-For only behind a trusted proxy", async (t) => {
  const site = await alone(t, ADMIN_ONLY);
  const [admin] = site.postern.replicas.admin;
  const headers = {
    "x-forwarded-for": "192.0.2.1, 203.0.113.9, 10.1.1.1",
    "postern-client-ip": "192.0.2.2",
  };
  const request = { key: { permissions: ["READ"] } };
  async function recorded() {
    await site.postern.client(site.key, headers).createKey(request);
    const overGrpc = (await newest(site)).ip;
    const response = await fetch(admin.consoleUrl + PUBLIC_METHODS.createKey.path, {
      method: "POST",
      headers: {
        ...headers,
        authorization: `Bearer ${site.key}`,
        "content-type": "application/json",
      },
      body: JSON.stringify(request),
    });
    assert.equal(response.status, 200);
    return [overGrpc, (await newest(site)).ip];
  }
  assert.deepEqual(await recorded(), ["127.0.0.1", "127.0.0.1"]);
  await admin.restart({ trusted_proxies: "127.0.0.0/8, 10.0.0.0/8" });
  assert.deepEqual(await recorded(), ["203.0.113.9", "203.0.113.9"]);
});

test("signing says so if there is no chain yet, and succeeds", async (t) => {
  const site = await alone(t, ADMIN_ONLY);
  const checkpoint = (...flags) =>
    site.run(["audit", "checkpoint", "--environment", "new", ...flags]);
  assert.equal((await checkpoint()).stdout, "There is no chain to sign yet.\n");
  assert.deepEqual(JSON.parse((await checkpoint("--json")).stdout).results, []);
});

test("a chain that ends with a full page is whole", async (t) => {
  const site = await alone(t, ADMIN_ONLY);
  await append(site, 2000);
  assert.equal(await verdict(site), "whole to 2000, signed to 0");
});

test("verify keeps within --from and --to, and checks the first link", async (t) => {
  const site = await alone(t, ADMIN_ONLY);
  await append(site, 6);
  await stored(site).changeEntry(3, { hash: Buffer.alloc(32) });
  assert.equal(await verdict(site, "--to", "2"), "whole to 2, signed to 0");
  assert.equal(await verdict(site, "--to", "3"), "CHANGED_CONTENT at 3");
  assert.equal(await verdict(site, "--from", "4"), "BROKEN_LINK at 4");
  assert.equal(
    (await site.api.verifyAuditChain({ scope: SCOPE, from: 4 })).fault.reason,
    "BROKEN_LINK",
  );
  assert.equal((await site.api.verifyAuditChain({ scope: SCOPE, to: 2 })).verified_through, 2);

  await stored(site).deleteEntry(3);
  assert.equal(await verdict(site, "--from", "4", "--to", "99"), "whole to 6, signed to 0");
  await stored(site).deleteEntriesAfter(4);
  assert.equal(await verdict(site, "--from", "4", "--to", "5"), "ANCHOR_MISSING at 5");
  assert.match((await audit(site, "verify", "--from", "4", "--to", "3")).stderr, /--to: .* from 4/);
});
