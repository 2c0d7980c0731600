import assert from "node:assert/strict";

import { startReceiver, until } from "../harness/index.js";
import { invalid, pluck, refused, sharing, Site, statusOf, tablesHolding } from "./support.js";

const EVENT = { type: "a", payload: "{}" };
const PERMISSIONS = ["EMIT", "READ", "MANAGE_ENDPOINTS", "MANAGE_KEYS", "OPERATE"];

async function clientWith(site, key) {
  return site.postern.client((await site.api.createKey({ key: { name: "test", ...key } })).secret);
}

// Calls that name the endpoint, or its delivery, find nothing.
async function assertHidden(api, hook) {
  const { id } = hook;
  const [delivery] = await hook.settled(1);
  const before = await hook.site.api.getEndpoint({ id });
  for (const method of ["getEndpoint", "getEndpointHealth", "pauseEndpoint", "deleteEndpoint"]) {
    await refused(api[method]({ id }), "NOT_FOUND");
  }
  const update = { endpoint: { id, description: "x" }, update_mask: { paths: ["description"] } };
  await refused(api.updateEndpoint(update), "NOT_FOUND");
  await refused(api.getDelivery({ id: delivery.id }), "NOT_FOUND");
  await refused(api.listDeliveries({ endpoint_id: id }), "NOT_FOUND");
  assert.ok(!pluck((await api.listEndpoints()).endpoints, "id").includes(id));
  assert.deepEqual(await hook.site.api.getEndpoint({ id }), before);
}

sharing("access", {}, (test) => {
  test("each preset grants its permissions", async ({ postern }) => {
    const granted = async (...flags) => {
      const { stdout } = await postern.cli(["keys", "create", "--json", "--preset", ...flags]);
      return JSON.parse(stdout).permissions.sort();
    };
    for (const preset of ["emit", "consume", "read"]) {
      assert.deepEqual(await granted(preset), [preset.toUpperCase()]);
    }
    const ofTenant = ["CONSUME", "READ_AUDIT", "APPEND_AUDIT", ...PERMISSIONS.slice(0, 4)];
    assert.deepEqual(await granted("admin", "--tenant", "acme"), [...ofTenant].sort());
    assert.deepEqual(await granted("admin"), [...ofTenant, "OPERATE"].sort());
  });

  test("a key sees nothing of another environment", async (site) => {
    const hook = await site.hook(200, { tenant: "acme" });
    await site.emit({ tenant: "acme" });
    const { api } = await Site.create(site.t, site.postern);
    await assertHidden(api, hook);

    const [own] = (await site.api.listKeys()).keys;
    assert.ok(!pluck((await api.listKeys()).keys, "id").includes(own.id));
    await refused(api.revokeKey({ id: own.id }), "NOT_FOUND");
  });

  test("a tenant's key sees nothing of another tenant, or of all_tenants endpoints", async (site) => {
    const hooks = [await site.hook(200, { tenant: "other" }), await site.hook()];
    await site.emit({ tenant: "other" });
    const api = await clientWith(site, { tenant: "acme", permissions: PERMISSIONS.slice(0, 4) });
    for (const hook of hooks) await assertHidden(api, hook);
    assert.deepEqual(pluck((await api.listKeys()).keys, "tenant"), ["acme"]);
    const [operator] = (await site.api.listKeys()).keys;
    await refused(api.revokeKey({ id: operator.id }), "NOT_FOUND");
  });

  test("a tenant's key acts for that tenant alone", async (site) => {
    const api = await clientWith(site, { tenant: "acme", permissions: PERMISSIONS.slice(0, 4) });
    const receiver = await startReceiver(site.t);
    const create = (fields) => site.postern.endpoint(receiver, fields, api);
    await refused(create({ tenant: "other" }), "PERMISSION_DENIED", /tenant/);
    await refused(create({ all_tenants: true }), "PERMISSION_DENIED", /tenant/);
    await refused(api.emit({ ...EVENT, tenant: "other" }), "PERMISSION_DENIED", /tenant/);
    await refused(
      api.emitBatch({ events: [EVENT, { ...EVENT, tenant: "other" }] }),
      "PERMISSION_DENIED",
    );

    await create({ tenant: "acme" });
    const { event_id } = await api.emit(EVENT);
    const [{ json }] = await receiver.received(1);
    assert.deepEqual([json.event_id, json.tenant, json.sequence], [event_id, "acme", 1]);
  });

  test("a key cannot make one that can do more", async (site) => {
    const permissions = ["MANAGE_KEYS", "READ"];
    const api = await clientWith(site, { tenant: "acme", permissions });
    const create = (key) => api.createKey({ key: { name: "child", permissions, ...key } });
    await refused(create({ tenant: "acme", permissions: ["EMIT"] }), "PERMISSION_DENIED");
    await refused(create({ tenant: "other" }), "PERMISSION_DENIED");
    await refused(create({ environment: "default" }), "PERMISSION_DENIED");
    const child = await create({});
    assert.deepEqual([child.tenant, child.environment], ["acme", site.environment]);
  });

  test("a bad key is refused by field", async ({ api }) => {
    const create = (key) => api.createKey({ key: { name: "n", permissions: ["READ"], ...key } });
    await invalid(create({ permissions: [] }), /permissions: /);
    await invalid(create({ permissions: [99] }), /permissions\S*: /);
    for (const wide of ["OPERATE", "OPERATE_INSTALLATION"]) {
      await invalid(create({ tenant: "acme", permissions: [wide] }), new RegExp(`${wide}$`));
    }
    await invalid(create({ name: "x".repeat(256) }), /name: /);
    await invalid(create({ tenant: "a\0b" }), /tenant: /);
    await invalid(api.revokeKey({ id: "nonsense" }), /^id: /);
    assert.equal((await api.listKeys()).keys.length, 1);
  });

  test("a key's secret is shown once, and is in no table or log", async ({ api, postern }) => {
    const key = await api.createKey({ key: { name: "o'brien \\ é", permissions: ["READ"] } });
    await postern.client(key.secret).listEndpoints();
    const first = await api.listKeys({ page_size: 1 });
    const second = await api.listKeys({ page_size: 1, page_token: first.next_page_token });
    assert.deepEqual(second.keys, [{ ...key, secret: "" }]);
    assert.deepEqual(await tablesHolding(postern, key.secret.slice(-20)), []);
    for (const { log } of postern.services) assert.ok(!log.includes(key.secret));
  });

  test("a revoked key stops working in every service", async (site) => {
    const key = await site.api.createKey({ key: { name: "n", permissions: ["EMIT", "READ"] } });
    const api = site.postern.client(key.secret);
    const calls = [() => api.emit(EVENT), () => api.listEndpoints()];
    for (const call of calls) await call();
    assert.ok((await site.api.revokeKey({ id: key.id })).revoked_at);
    for (const call of calls) {
      await until(async () => (await statusOf(call())) === "UNAUTHENTICATED");
    }
  });

  test("a tenant's key learns no internal header's name, and no operator's search", async (site) => {
    const tenant = "acme";
    const fields = { tenant, internal: true, headers: { "x-billing": "1" } };
    const hook = await site.hook(500, { ...fields, policy: { max_attempts: 1 } });
    const { id } = hook;
    await site.emit({ tenant });
    await hook.settled(1);
    await site.api.resetHealth({ tenant, error_contains: "http 50" });
    const api = await clientWith(site, { tenant, permissions: ["READ", "READ_AUDIT"] });
    assert.deepEqual((await site.api.getEndpoint({ id })).header_names, ["x-billing"]);
    const seen = JSON.stringify([await api.getEndpoint({ id }), await api.listAuditEntries()]);
    assert.match(seen, /reset_health/);
    assert.doesNotMatch(seen, /billing|http 50/);
  });

  test("a tenant's key needs READ_AUDIT to send to an audit stream", async (site) => {
    const tenant = "acme";
    const { id } = await site.hook(200, { tenant, kind: "AUDIT_STREAM", types: [] });
    const api = await clientWith(site, { tenant, permissions: ["READ", "MANAGE_ENDPOINTS"] });
    for (const method of ["sendTestEvent", "replayDeliveries"])
      await refused(api[method]({ endpoint_id: id }), "PERMISSION_DENIED", /READ_AUDIT/);
  });

  test("only an operator marks an endpoint internal, or changes one that is", async (site) => {
    const api = await clientWith(site, { permissions: PERMISSIONS.slice(0, 4) });
    const [plain, internal] = [await site.hook(), await site.hook(200, { internal: true })];
    const update = (endpoint, path) =>
      api.updateEndpoint({ endpoint, update_mask: { paths: [path] } });
    const { url } = plain.receiver;
    await refused(
      site.postern.endpoint({ url }, { internal: true }, api),
      "PERMISSION_DENIED",
      /internal/,
    );
    await refused(
      update({ id: plain.id, internal: true }, "internal"),
      "PERMISSION_DENIED",
      /internal/,
    );
    await refused(update({ id: internal.id, url }, "url"), "PERMISSION_DENIED", /internal/);
    await refused(update({ id: internal.id, internal: false }, "internal"), "PERMISSION_DENIED");
  });
});
