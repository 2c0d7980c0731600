import assert from "node:assert/strict";

import { duration, millis, startReceiver, timestamp, until } from "../harness/index.js";
import { allOf, cli, finish, ONCE } from "./history-support.js";
import { change, nothingIfRefused, openPortal, SHOWN, tenant } from "./portal-support.js";
import { inbox } from "./pull-support.js";
import {
  assertBetween,
  DAY,
  HOUR,
  invalid,
  MINUTE,
  pluck,
  refused,
  sharing,
  statusOf,
  tablesHolding,
  verify,
} from "./support.js";

const CONSOLE = "https://hooks.example.com";
const BY_ID = `getEndpoint getEndpointHealth pauseEndpoint resumeEndpoint
  rotateEndpointSecret resetEndpointHealth deleteEndpoint`.split(/\s+/);

const stopsWorking = (call) => until(async () => (await statusOf(call())) === "UNAUTHENTICATED");

sharing("portal links", { settings: { console_url: CONSOLE, log_level: "debug" } }, (test) => {
  test("a link has its token in the fragment, and in no list, table or log", async (site) => {
    const before = Date.now();
    const { url, token, key_id, expires_at } = await site.api.createPortalLink({ tenant });
    assert.equal(url, `${CONSOLE}/portal#token=${token}`);
    assertBetween(millis(expires_at) - HOUR, before - 1, Date.now() + 1);
    const own = await site.postern.client(token).getOwnKey();
    assert.deepEqual([own.id, own.tenant, own.portal, own.secret], [key_id, tenant, true, ""]);

    assert.ok(!pluck((await site.api.listKeys()).keys, "id").includes(key_id));
    assert.deepEqual(await tablesHolding(site.postern, token.slice(-20)), []);
    for (const { log } of site.postern.services) assert.ok(!log.includes(token));
    const { stdout } = await cli(site, `portal link --tenant ${tenant} --lifetime 5m`);
    assert.ok(stdout.includes(`${CONSOLE}/portal#token=`), stdout);
  });

  test("a customer adds an endpoint, tests it, rotates its secret and replays a failure", async (site) => {
    const portal = await openPortal(site);
    const hook = await portal.hook({ status: 500, body: "we broke" }, { tenant });
    await change(site, hook, { policy: ONCE });
    await site.emit(SHOWN);
    const [{ id }] = await hook.settled(1);
    const { url, request_body, attempts } = await portal.api.getDelivery({ id });
    assert.deepEqual(
      [url, request_body, `${attempts[0].response}`],
      [hook.receiver.url, hook.requests[0].text, "we broke"],
    );

    hook.receiver.answer = 200;
    const { secret } = await portal.api.rotateEndpointSecret({ id: hook.id });
    assert.deepEqual(await finish(portal.api.replayDeliveries), { replayed: 1 });
    const sent = await portal.api.sendTestEvent({ endpoint_id: hook.id });
    await hook.having(2, ({ state }) => state === "DELIVERED");
    assert.equal((await portal.api.getDelivery(sent)).state, "DELIVERED");
    for (const request of hook.requests.slice(1)) verify(secret, request);
  });

  test("a token finds no endpoint but its tenant's plain HTTP ones, nor their deliveries", async (site) => {
    const portal = await openPortal(site);
    const { api } = portal;
    const failing = (fields) => site.hook(500, { policy: ONCE, ...fields });
    const own = await site.hook(200, { tenant });
    const box = await inbox(site, { tenant });
    const others = [
      box,
      await failing({ tenant: "globex" }),
      await failing({}),
      await failing({ tenant, internal: true }),
      await site.hook(200, { tenant, kind: "AUDIT_STREAM", types: [] }),
    ];
    const [event, foreign] = await site.emitMany(2, (n) => ({
      ...SHOWN,
      tenant: n ? "globex" : tenant,
    }));
    await site.api.sendTestEvent({ endpoint_id: box.id });
    await site.api.fail({
      leases: pluck(await box.take(2), "lease"),
      error: "no",
      permanent: true,
    });
    await own.settled(1);

    for (const other of others) {
      const { id } = other;
      const [delivery] = await other.settled(1);
      for (const method of [...BY_ID, "disableEndpoint"])
        await refused(api[method]({ id }), "NOT_FOUND");
      await refused(change(portal, other, { description: "mine" }), "NOT_FOUND");
      for (const method of ["listDeliveries", "listEvents", "replayDeliveries", "sendTestEvent"]) {
        await refused(api[method]({ endpoint_id: id }), "NOT_FOUND");
      }
      for (const method of ["getDelivery", "retryDelivery"])
        await refused(api[method](delivery), "NOT_FOUND");
    }
    await refused(api.getEvent({ id: foreign }), "NOT_FOUND");
    assert.deepEqual(pluck(await allOf(api.listEndpoints), "id"), [own.id]);
    assert.deepEqual(await allOf(api.listEndpoints, { unhealthy: true }), []);
    assert.deepEqual(pluck(await allOf(api.listEvents), "id"), [event]);
    for (const [list, request] of [
      [api.explainEvent, { id: event }],
      [api.listDeliveries, { event_id: event }],
      [api.listDeliveries, {}],
    ]) {
      assert.deepEqual(pluck(await allOf(list, request), "endpoint_id"), [own.id]);
    }
    assert.deepEqual(await allOf(api.listDeliveries, { states: ["EXHAUSTED"] }), []);
    assert.deepEqual(await finish(api.replayDeliveries), {});
  });

  test("a token sets nothing that is the operator's to set", async (site) => {
    const portal = await openPortal(site);
    const hook = await portal.hook(200, { tenant });
    const { url } = await startReceiver(site.t);
    const create = (fields) => site.postern.endpoint({ url }, { tenant, ...fields }, portal.api);
    const operators = [
      { internal: true },
      { ordered: true },
      { external_id: "theirs" },
      { labels: { plan: "gold" } },
      { policy: { max_in_flight: 10_000 } },
      { wire_profile: { bare_payload: true } },
    ];
    for (const fields of operators)
      await refused(change(portal, hook, fields), "PERMISSION_DENIED");
    for (const fields of [
      ...operators,
      { tenant: "globex" },
      { tenant: "", all_tenants: true },
      { kind: "PULL", url: "" },
      { kind: "AUDIT_STREAM", types: [] },
    ]) {
      await refused(create(fields), "PERMISSION_DENIED");
    }
    assert.deepEqual(await allOf(site.api.listEndpoints), [{ ...hook.endpoint, secret: "" }]);
  });

  test("the host's labels and notes are in no answer, and no search finds them", async (site) => {
    const portal = await openPortal(site);
    const labels = { risk: "private" };
    const hook = await site.hook(200, { tenant, labels });
    await site.api.setType({
      type: { name: SHOWN.type, customer_visible: true, no_consumer_reason: "private" },
    });
    await site.api.createHold({ tenant, reason: "private" });
    const id = await site.emit(SHOWN);
    await hook.written(1);

    const answers = [
      await portal.api.listEndpoints(),
      await portal.api.listTypes(),
      await portal.api.explainEvent({ id }),
      await change(portal, hook, { description: "mine" }),
    ];
    assert.deepEqual((await site.api.getEndpoint(hook)).labels, labels);
    assert.deepEqual(await allOf(portal.api.listEndpoints, { labels }).catch(nothingIfRefused), []);
    for (const method of BY_ID) answers.push(await portal.api[method]({ id: hook.id }));
    assert.doesNotMatch(JSON.stringify(answers), /private/);
  });

  test("a token undoes nothing that the operator did, and learns no header's value", async (site) => {
    const portal = await openPortal(site);
    const { api } = portal;
    const hook = await site.hook(200, { tenant, headers: { authorization: "the host's" } });
    await hook.pause();
    await site.emit(SHOWN);
    const [delivery] = await hook.written(1);
    const later = { ...SHOWN, deliver_at: new Date(Date.now() + HOUR) };
    const discarded = await site.emit(later);
    await finish(site.api.discardUnsent, { tenant, confirm: true });
    for (const id of [discarded, await site.emit(later)])
      await refused(api.getEvent({ id }), "NOT_FOUND");
    await refused(api.retryDelivery(delivery), "NOT_FOUND");
    assert.deepEqual(await finish(api.replayDeliveries), {});

    const { url } = await startReceiver(site.t);
    await refused(change(portal, hook, { url }), "FAILED_PRECONDITION", /^headers: /);
    assert.deepEqual((await change(portal, hook, { url, headers: {} })).header_names, []);
    await refused(api.disableEndpoint(hook), "PERMISSION_DENIED");
    await site.api.disableEndpoint(hook);
    for (const method of ["resumeEndpoint", "pauseEndpoint"])
      await refused(api[method](hook), "PERMISSION_DENIED");
  });

  test("a portal makes 50 endpoints at most, however many it asks for at once", async (site) => {
    const { api } = await openPortal(site);
    const receiver = await startReceiver(site.t);
    const create = () => statusOf(site.postern.endpoint(receiver, { tenant }, api));
    const outcomes = await Promise.all(Array.from({ length: 70 }, create));
    assert.deepEqual(outcomes.sort(), [
      ...Array(20).fill("FAILED_PRECONDITION"),
      ...Array(50).fill("OK"),
    ]);
  });

  test("a link ends when it expires, when it is revoked, and when its tenant is purged", async (site) => {
    const link = (request) => site.api.createPortalLink({ tenant, ...request });
    const [revoked, purged, kept] = [await link(), await link({ tenant: "globex" }), await link()];
    const list = ({ token }) => site.postern.client(token).listEndpoints;
    for (const each of [revoked, purged]) await list(each)();
    const brief = await link({ lifetime: duration(1000) });
    await statusOf(list(brief)());
    await site.api.revokeKey({ id: revoked.key_id });
    await finish(site.api.purgeTenant, { tenant: "globex", confirm: "globex" });

    for (const each of [brief, revoked, purged]) await stopsWorking(list(each));
    await refused(list(brief)(), "UNAUTHENTICATED", /expired/);
    await list(kept)();
  });

  test("a link needs a tenant that the key reaches, and a lifetime within bounds", async (site) => {
    await invalid(site.api.createPortalLink(), /^tenant: /);
    await invalid(site.api.createPortalLink({ tenant: "a\0b" }), /^tenant: /);
    for (const lifetime of [0, 999, -1000, DAY + 1].map(duration)) {
      await invalid(site.api.createPortalLink({ tenant, lifetime }), /^lifetime: /);
    }
    const api = await site.clientWith(["MANAGE_ENDPOINTS", "READ"], tenant);
    await refused(api.createPortalLink({ tenant: "globex" }), "PERMISSION_DENIED", /tenant/);
    const { token } = await api.createPortalLink({ lifetime: duration(DAY) });
    assert.equal((await site.postern.client(token).getOwnKey()).tenant, tenant);
  });

  test("a key that expires stops working in every service", async (site) => {
    const line = "keys create --preset admin --expires-at 2s --json";
    const { id } = await inbox(site);
    // A key that never worked would prove nothing, and on a slow machine one may expire unused.
    const calls = await until(async () => {
      const api = site.postern.client(JSON.parse((await cli(site, line)).stdout).secret);
      const calls = [
        () => api.getOwnKey(),
        () => api.checkNonce({ scope: "s", nonce: "n" }),
        () => api.claim({ endpoint_id: id }),
      ];
      const statuses = await Promise.all(calls.map((call) => statusOf(call())));
      return statuses.every((status) => status === "OK") && calls;
    }, "a new key to work in every service");
    // Each service has it in its cache when its time comes.
    await Promise.all(calls.map(stopsWorking));
    const past = { permissions: ["READ"], expires_at: timestamp(Date.now() - MINUTE) };
    await invalid(site.api.createKey({ key: past }), /expires_at: /);
  });

  test("a key that expires makes no key or link that outlives it", async (site) => {
    const permissions = ["MANAGE_KEYS", "MANAGE_ENDPOINTS", "READ"];
    const expires_at = timestamp(Date.now() + 10 * MINUTE);
    const parent = await site.api.createKey({ key: { permissions, expires_at } });
    assert.deepEqual(parent.expires_at, expires_at);
    const api = site.postern.client(parent.secret);
    const child = (fields) => api.createKey({ key: { permissions, ...fields } });

    assert.deepEqual((await child({ expires_at })).expires_at, expires_at);
    for (const made of [
      () => child(),
      () => child({ expires_at: timestamp(Date.now() + HOUR) }),
      () => api.createPortalLink({ tenant }),
    ]) {
      await made().then(
        (it) => assert.deepEqual(it.expires_at, expires_at),
        ({ status }) => assert.equal(status, "PERMISSION_DENIED"),
      );
    }
  });
});
