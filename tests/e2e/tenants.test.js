// The registry of tenants, and the rate limit over all of a tenant's endpoints.

import assert from "node:assert/strict";

import { millis, until } from "../harness/index.js";
import { countRunnableTooSoon } from "../harness/storage/index.js";
import { allOf, cli, cliError, finish, pagesOf, verdictOn } from "./history-support.js";
import { inbox } from "./pull-support.js";
import { invalid, pluck, range, refused, sharing, Site, tablesHolding } from "./support.js";
import { json } from "./upkeep-support.js";

const tenant = "acme";
const ACME = {
  id: tenant,
  name: "Acme Ltd",
  metadata: { plan: "gold", région: "" },
  contact_email: "ops@acme.example",
  rate_limit: 100,
};

const set = ({ api }, fields, paths = []) =>
  api.setTenant({ tenant: { id: tenant, ...fields }, update_mask: { paths } });

const settingsOf = (registration) =>
  Object.fromEntries(Object.keys(ACME).map((field) => [field, registration[field]]));
const unregistered = (call) => refused(call, "NOT_FOUND", /no tenant "acme" is registered/);

function registryTests(test) {
  test("a registration is replaced whole, or in the fields that a mask names", async (site) => {
    await unregistered(site.api.getTenant({ id: tenant }));
    const first = await set(site, ACME);
    assert.deepEqual(settingsOf(first), ACME);
    assert.deepEqual(await set(site, ACME), first);

    const metadata = { plan: "free" };
    const second = await set(site, { metadata, name: "ignored" }, ["metadata", "rate_limit"]);
    assert.deepEqual(settingsOf(second), { ...ACME, metadata, rate_limit: 0 });
    assert.deepEqual(second.created_at, first.created_at);
    assert.ok(millis(second.updated_at) > millis(first.updated_at));
    assert.deepEqual(await site.api.getTenant({ id: tenant }), second);

    const blank = { id: tenant, name: "", metadata: {}, contact_email: "", rate_limit: 0 };
    assert.deepEqual(settingsOf(await set(site, {})), blank);
  });

  test("bad fields are refused by name, and register nobody", async (site) => {
    const long = "é".repeat(128);
    const addresses = [
      "ops",
      "@a",
      "a@",
      "a@b@c",
      "a@b, c",
      "A <a@b>",
      "a@b\r\nBcc:c",
      `a@${long}`,
    ];
    for (const [field, values] of Object.entries({
      id: ["", long, "a\0b"],
      name: [long, "a\0b"],
      contact_email: addresses,
      rate_limit: [-1, 1_000_001],
      metadata: [{ "": "a" }, { a: "x".repeat(4096) }],
    })) {
      for (const value of values)
        await invalid(set(site, { [field]: value }), new RegExp(`^${field}: `));
    }
    for (const path of ["created_at", "metadata.plan", "colour"])
      await invalid(set(site, {}, [path]), /^update_mask: /);
    assert.deepEqual(await allOf(site.api.listTenants), []);

    const most = { name: "x".repeat(255), metadata: { a: "x".repeat(4095) }, rate_limit: 1e6 };
    assert.equal((await set(site, { ...most, contact_email: " a@b " })).contact_email, "a@b");
  });

  test("a list goes by id, and keeps to its environment", async (site) => {
    const { postern, environment, t } = site;
    // These sort just before and just after the environment's own keys.
    for (const name of [`${environment}.`, `${environment}0`])
      await set(new Site(t, postern, name, await postern.bootstrap(name)), { id: "stranger" });
    const ids = ["/", "Z", "a", "a b", "a/b", "é"];
    for (const id of [...ids].reverse()) await set(site, { id });

    const pages = await pagesOf(site.api.listTenants, { page_size: 2 });
    assert.deepEqual(
      pages.map((page) => pluck(page, "id")),
      [0, 2, 4].map((from) => ids.slice(from, from + 2)),
    );
    for (const page_token of ["!", "AA", "_w"])
      await invalid(site.api.listTenants({ page_token }), /^page_token: /);
  });

  test("calls that register a tenant at once lose none of each other's fields", async (site) => {
    await Promise.all(Object.keys(ACME).map((field) => set(site, ACME, [field])));
    assert.deepEqual(settingsOf(await site.api.getTenant({ id: tenant })), ACME);
  });

  test("a deletion leaves the tenant's endpoints at work", async (site) => {
    const hook = await site.hook(200, { tenant });
    await set(site, ACME);
    await site.api.deleteTenant({ id: tenant });
    await unregistered(site.api.deleteTenant({ id: tenant }));
    await site.emit({ tenant });
    await hook.received(1);
  });

  test("a purge erases the registration, and the answer that was kept of it", async (site) => {
    const name = `Acme of ${site.environment}`;
    const keyed = { api: site.postern.client(site.key, { "idempotency-key": "register" }) };
    const first = await set(keyed, { name });
    await set(site, { id: "globex" });
    await finish(site.api.purgeTenant, { tenant, confirm: tenant });

    assert.deepEqual(pluck(await allOf(site.api.listTenants), "id"), ["globex"]);
    assert.deepEqual(await tablesHolding(site, name), []);
    assert.notDeepEqual((await set(keyed, { name })).created_at, first.created_at);
  });

  test("the tenant's chain records each change, and no personal field", async (site) => {
    await set(site, ACME);
    await set(site, { rate_limit: 5 }, ["rate_limit"]);
    await site.api.deleteTenant({ id: tenant });
    const entries = await allOf(site.api.listAuditEntries, { scope: `tenant:${tenant}` });
    assert.deepEqual(
      entries.reverse().map(({ action, target, context }) => [action, target, context]),
      [
        ["postern.tenant.set", tenant, '{"rate_limit":100}'],
        ["postern.tenant.set", tenant, '{"rate_limit":5}'],
        ["postern.tenant.delete", tenant, ""],
      ],
    );
  });

  test("the CLI changes only what its flags name", async (site) => {
    const tenants = (line) => json(site, `tenants ${line}`);
    const flags = "--name Acme --contact-email a@b --metadata a=b=c --metadata d=e:f";
    await tenants(`set acme ${flags} --rate-limit 9`);
    await tenants("set globex");
    const kept = { id: tenant, name: "Acme", contact_email: "a@b" };
    const metadata = { a: "b=c", d: "e:f" };
    assert.deepEqual(settingsOf(await tenants("set acme")), { ...kept, metadata, rate_limit: 9 });
    assert.match(
      (await cli(site, "tenants list")).stdout,
      /^acme +Acme +a@b +9 +app_\w{27} +acme\nglobex /m,
    );

    await tenants("set acme --no-metadata --rate-limit off");
    assert.deepEqual(settingsOf(await tenants("get acme")), {
      ...kept,
      metadata: {},
      rate_limit: 0,
    });
    for (const [bad, cause] of [
      ["--metadata a=1 --metadata a=2", /--metadata: a is given twice/],
      ["--metadata a=1 --no-metadata", /cannot be combined/],
      ["--metadata a", /--metadata: must read/],
      ["--rate-limit 0.5", /--rate-limit: /],
    ]) {
      assert.match(await cliError(site, `tenants set acme ${bad}`), cause);
    }
    assert.equal((await cli(site, "tenants delete acme")).stdout, "Deleted.\n");
    assert.match(await cliError(site, "tenants get acme"), /no tenant "acme"/);
  });
}

const hooksOf = (site, count) => Promise.all(range(count).map(() => site.hook(200, { tenant })));
const requestsTo = (hooks) => hooks.flatMap(({ requests }) => requests);

// Leaves the tenant with more deliveries than its limit lets through while a test lasts.
async function throttle(site, endpoints = 1) {
  await set(site, { rate_limit: 1 });
  const hooks = await hooksOf(site, endpoints);
  const events = await site.emitMany(300, { tenant });
  for (const hook of hooks) await hook.written(events.length);
  return { hooks, events };
}

function limitTests(test) {
  test("endpoints share their tenant's limit across replicas, and take turns", async (site) => {
    const [rate_limit, each] = [20, 12];
    await set(site, { rate_limit });
    const hooks = await hooksOf(site, 4);
    const start = Date.now();
    await site.emitMany(each, { tenant });
    for (const hook of hooks) await hook.received(each);

    const times = pluck(requestsTo(hooks), "at").sort((a, b) => a - b);
    for (const [i, at] of times.entries()) {
      // Two may come together, to make up for lost time.
      assert.ok(i <= 2 + (rate_limit * (at - start)) / 1000, `${i} came at ${at - start} ms`);
    }
    const middle = times[times.length / 2];
    for (const { requests } of hooks) {
      const early = requests.filter(({ at }) => at <= middle).length;
      assert.ok(early >= each / 4, `an endpoint had ${early} of the first half`);
    }
  });

  test("a new endpoint does not wait behind its sibling's backlog", async (site) => {
    const { hooks } = await throttle(site);
    const late = await site.hook(200, { tenant });
    await site.emit({ tenant });
    await late.received(1);
    assert.ok(hooks[0].requests.length < 300);
  });

  test("it holds back no other tenant, namesake, listener or endpoint of all tenants", async (site) => {
    const everyones = await site.hook();
    const box = await inbox(site, { tenant });
    const { hooks } = await throttle(site);
    const namesake = await Site.create(site.t, site.postern);
    await set(site, { id: "globex" });
    for (const [where, name] of [
      [site, "globex"],
      [namesake, tenant],
    ]) {
      const hook = await where.hook(200, { tenant: name });
      await where.emitMany(100, { tenant: name });
      await hook.received(100);
    }
    await everyones.received(400);
    await box.take(100);
    assert.ok(hooks[0].requests.length < 100);
  });

  test("endpoints that wait for it are out of the leases' way", async (site) => {
    const { hooks } = await throttle(site, 4);
    await until(() => requestsTo(hooks).length >= 2);
    assert.equal(await countRunnableTooSoon(site, `${site.environment}/${tenant}`), 0);
  });

  test("an endpoint's own lower limit still holds", async (site) => {
    await set(site, { rate_limit: 1000 });
    const slow = await site.hook(200, { tenant, policy: { rate_limit: 0.001 } });
    const free = await site.hook(200, { tenant });
    await site.emitMany(20, { tenant });
    await Promise.all([slow.received(1), free.received(20)]);
    assert.equal(slow.requests.length, 1);
  });

  for (const [way, lift] of Object.entries({
    raised: (site) => set(site, { rate_limit: 1e6 }),
    cleared: (site) => set(site, {}),
    deleted: ({ api }) => api.deleteTenant({ id: tenant }),
  })) {
    test(`the backlog goes once the limit is ${way}`, async (site) => {
      const { hooks, events } = await throttle(site);
      await lift(site);
      await hooks[0].received(events.length);
    });
  }

  test("a delivery and explain name the limit", async (site) => {
    const { hooks, events } = await throttle(site, 2);
    for (const hook of hooks) {
      const { id } = (await hook.deliveries()).at(-1);
      const blocker = await until(async () => (await site.api.getDelivery({ id })).blocker);
      assert.equal(blocker.cause, "RATE_LIMITED");
      assert.ok(blocker.until);
      const { detail } = await verdictOn(hook, events.at(-1), "QUEUED");
      assert.match(detail, /its tenant's rate limit/);
    }
  });

  test("what waits for the limit is held, and is not the senders' backlog", async (site) => {
    const { hooks } = await throttle(site, 4);
    await until(() => requestsTo(hooks).length > 0);
    await until(async () => {
      const { ready, held } = await site.api.getDeliveryBacklog({ tenant });
      return ready === 0 && held > 0;
    }, "the backlog to count as held");
  });
}

sharing("tenants", { replicas: { dispatcher: 2, sender: 2 } }, (test) => {
  limitTests(test);
  registryTests(test);
});
