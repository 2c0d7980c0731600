// What holds for all of the Svix API: Svix's SDKs work, refusals have names, and repeats are safe.

import assert from "node:assert/strict";

import * as v1 from "svix";
import * as v2 from "svix-2";

import { startReceiver, test as testAlone, until } from "../harness/index.js";
import { ageAnswers, holdEndpointLock } from "../harness/storage/index.js";
import { alone, pluck } from "./support.js";
import {
  answers,
  app,
  assertHas,
  conflicts,
  idsOf,
  missing,
  originOf,
  refusedFor,
  refusesEach,
  request,
  ROUTES,
  send,
  sharingSvix,
  svixHook,
  svixOf,
} from "./svix-support.js";

const A = `/app/${app}`;
const eventType = "invoice.paid";

// No SDK has a call for these.
const DEPRECATED = ROUTES.filter((route) => route.endsWith("/attempt"));

// Each line of the SDK, with its names for what they name differently.
const LINES = {
  "1.x": { sdk: v1, put: "update", putHeaders: "updateHeaders", types: "filterTypes", lacks: [] },
  "2.x": {
    sdk: v2,
    put: "upsert",
    putHeaders: "setHeaders",
    types: "eventTypes",
    lacks: ["POST /auth/dashboard-access/{app_id}"],
  },
};

async function tour(site, { sdk, put, putHeaders, types }, options) {
  const svix = new sdk.Svix(site.key, options);
  const { application, endpoint, message, messageAttempt, authentication } = svix;
  const receiver = await startReceiver(site.t);
  const { url } = receiver;
  const content = { withContent: true };
  await svix.health.get();

  const schemas = { 1: { examples: [{ example: true }] } };
  await svix.eventType.create({ name: eventType, description: "" });
  await svix.eventType[put](eventType, { description: "", schemas });
  await svix.eventType.patch(eventType, { description: "Paid" });
  assertHas(await svix.eventType.get(eventType), { description: "Paid", schemas });
  assertHas((await svix.eventType.list(content)).data[0], { schemas });

  const { id: a } = await application.getOrCreate({ name: "Ignored", uid: app });
  await application[put](a, { name: "Put", uid: app });
  await application.patch(a, { throttleRate: 100 });
  assertHas(await application.get(a), { name: "Put", throttleRate: 100 });
  assert.deepEqual(idsOf(await application.list()), [a]);

  const { id: e } = await endpoint.create(a, { url, [types]: ["user.*"] });
  await endpoint[put](a, e, { url, uid: "crm" });
  await endpoint.patch(a, e, { [types]: [eventType] });
  assertHas(await endpoint.get(a, e), { uid: "crm", [types]: [eventType] });
  assert.deepEqual(idsOf(await endpoint.list(a)), [e]);
  await endpoint[putHeaders](a, e, { headers: { a: "1" } });
  await endpoint.patchHeaders(a, e, { headers: { b: "2" } });
  assertHas(await endpoint.getHeaders(a, e), { headers: { a: "1", b: "2" } });
  await endpoint.rotateSecret(a, e, {});
  const webhook = new sdk.Webhook((await endpoint.getSecret(a, e)).key);

  const payload = { invoice: 42 };
  const { id: m } = await message.create(a, { eventType, payload });
  await until(async () => (await endpoint.getStats(a, e)).success === 1);
  assertHas(await message.get(a, m, content), { payload });
  assert.deepEqual(idsOf(await message.list(a)), [m]);
  assert.deepEqual(idsOf(await messageAttempt.listAttemptedMessages(a, e)), [m]);
  assert.deepEqual(idsOf(await messageAttempt.listAttemptedDestinations(a, m)), [e]);
  const [attempt] = idsOf(await messageAttempt.listByMsg(a, m));
  assert.deepEqual(idsOf(await messageAttempt.listByEndpoint(a, e)), [attempt]);
  await messageAttempt.expungeContent(a, m, attempt);
  assertHas(await messageAttempt.get(a, m, attempt), { response: "EXPUNGED" });

  await messageAttempt.resend(a, m, e);
  await receiver.received(2);
  assertHas(await endpoint.recover(a, e, { since: new Date(0) }), { task: "endpoint.recover" });
  await endpoint.sendExample(a, e, { eventType });
  const requests = await receiver.received(3);
  for (const { text, headers } of requests) webhook.verify(text, headers);
  assert.deepEqual(pluck(requests, "json"), [payload, payload, { example: true }]);

  await authentication.dashboardAccess?.(a);
  const { token } = await authentication.appPortalAccess(a, {});
  await new sdk.Svix(token, options).authentication.logout();
  await message.expungeContent(a, m);
  await endpoint.delete(a, e);
  await svix.eventType.delete(eventType);
  await application.delete(a);
  await missing(application.get(a));
}

function sdkTests(test) {
  for (const [name, line] of Object.entries(LINES)) {
    test(`Svix's ${name} SDK works on every route`, async (site) => {
      const calls = [];
      const watched = (url, init) => {
        calls.push(`${init.method} ${new URL(url).pathname.slice("/api/v1".length)}`);
        return fetch(url, init);
      };
      await tour(site, line, { serverUrl: originOf(site), fetch: watched, numRetries: 0 });
      const patternOf = (route) => new RegExp(`^${route.replace(/{\w+}/g, "[^/]+")}$`);
      const unused = ROUTES.filter((route) => !calls.some((call) => patternOf(route).test(call)));
      assert.deepEqual(unused.sort(), [...DEPRECATED, ...line.lacks].sort());
    });
  }
}

function refusalTests(test) {
  test("health needs no key, and a path can end in a slash", async (site) => {
    for (const method of ["GET", "HEAD"]) {
      for (const path of ["/health", "/health/", "/health/ping"])
        await answers(request(site, method, path, { key: "" }), 204);
    }
    assertHas(await answers(request(site, "GET", `${A}/`), 200), { uid: app });
  });

  test("any other route is a 404 that names it", async (site) => {
    for (const [method, path] of [
      ["GET", "/background-task"],
      ["POST", `${A}/msg/expunge-all-contents`],
      ["GET", `${A}/endpoint/crm/transformation`],
      ["DELETE", "/app"],
    ]) {
      const { detail } = await missing(request(site, method, path));
      assert.ok(detail.includes(path), detail);
    }
  });

  test("an escaped slash in an id leads to no other route", async (site) => {
    const { id } = await svixHook(site);
    await missing(request(site, "GET", `${A}/endpoint/${id}%2Fsecret`));
    await missing(request(site, "DELETE", `${A}%2Fendpoint%2F${id}`));
  });

  test("any other field is a 422 that names it, unless it asks for nothing", async (site) => {
    const { url } = await startReceiver(site.t);
    for (const [path, body, status, others] of [
      ["/app", { name: "A" }, 201, { colour: "red", id: "app_1", tenant: "a", httpStatus: 200 }],
      [`${A}/endpoint`, { url }, 201, { internal: true, status: 1 }],
      [`${A}/msg`, { eventType, payload: {} }, 202, { tags: ["a"], payloadRetentionHours: 1 }],
      [
        "/event-type",
        { name: "a", description: "" },
        201,
        { featureFlag: "a", featureFlags: ["a"] },
      ],
      [`/auth/app-portal-access/${app}`, {}, 200, { capabilities: ["ViewBase"], sessionId: "a" }],
    ]) {
      const post = (fields) => request(site, "POST", path, { body: { ...body, ...fields } });
      for (const [field, value] of Object.entries(others))
        await refusedFor(post({ [field]: value }), field);
      const nulls = Object.fromEntries(Object.keys(others).map((field) => [field, null]));
      await answers(post({ ...nulls, flag: false, list: [] }), status);
    }
  });

  test("any other parameter is a 422 that names it, unless it is false", async (site, svix) => {
    await refusedFor(svix.message.list(app, { tag: "a" }), "tag", "query");
    const list = (query) => request(site, "GET", `/app?${new URLSearchParams(query)}`);
    const bad = { exclude_apps_with_no_endpoints: [true], colour: ["red"], app_id: ["a"] };
    await refusesEach(list, bad, "query");
    const page = await svix.application.list({ excludeAppsWithNoEndpoints: false });
    assert.equal(page.data.length, 1);
  });

  test("a list has 50 items or up to 250, and refuses a bad query", async (site, svix) => {
    await site.emitMany(251, { tenant: app });
    for (const limit of [undefined, 250]) {
      const { data, done } = await svix.message.list(app, { limit });
      assert.deepEqual([data.length, done], [limit ?? 50, false]);
    }
    const { id } = await svixHook(site);
    const lists = ["/app", `${A}/endpoint`, `${A}/msg`, `${A}/attempt/endpoint/${id}`];
    for (const path of lists) {
      const list = (query) => request(site, "GET", `${path}?${new URLSearchParams(query)}`);
      await refusesEach(list, { limit: [-1, 251], iterator: ["qtask_1", "-"] }, "query");
      await answers(list({ limit: "many" }), 400, "generic_error");
    }
    for (const query of ["/app?order=up", `${A}/msg?before=soon`, `${A}/msg?with_content=maybe`])
      await answers(request(site, "GET", query), 400, "generic_error");
  });

  test("a time can have any offset, and needs one", async (site) => {
    const { id, timestamp } = await send(site);
    const hence = (minutes) => new Date(+timestamp + minutes * 60_000).toISOString().slice(0, -1);
    for (const [before, ids] of [
      [`${hence(-1)}Z`, []],
      [`${hence(1)}456+00:00`, [id]],
      [`${hence(1)}+02:00`, []],
    ]) {
      const path = `${A}/msg?${new URLSearchParams({ before })}`;
      assert.deepEqual(idsOf(await answers(request(site, "GET", path), 200)), ids, before);
    }
    const { detail } = await answers(request(site, "GET", `${A}/msg?before=${hence(1)}`), 400);
    assert.match(detail, /^before: .*zone/);
  });

  test("a body that is not a JSON object is a 422", async (site) => {
    for (const path of ["/app", `${A}/msg`]) {
      for (const body of ["", "{", "[]", "null", '{"name":"A"} x']) {
        const { detail } = await answers(request(site, "POST", path, { body }), 422);
        assert.equal(detail[0].loc[0], "body");
      }
    }
  });
}

function repeatTests(test) {
  const post = (site, path, body) =>
    request(site, "POST", path, { body, headers: { "idempotency-key": "once" } });

  test("a repeat gets the first answer, and another body a 409", async (site, svix) => {
    const { id, receiver } = await svixHook(site);
    for (const [path, body, other] of [
      ["/app", { name: "A" }, { name: "B" }],
      ["/event-type", { name: "a", description: "" }, { description: "B" }],
      [`${A}/endpoint`, { url: receiver.url }, { uid: "b" }],
      [`${A}/endpoint/${id}/secret/rotate`, {}, { gracePeriodSeconds: 0 }],
      [`${A}/endpoint/${id}/send-example`, { eventType: "svix.ping" }, { eventType: "a" }],
      [`/auth/app-portal-access/${app}`, {}, { expiry: 3600 }],
    ]) {
      const { status, text } = await post(site, path, body);
      assert.ok(status < 300, text);
      assertHas(await post(site, path, body), { status, text });
      await answers(post(site, path, { ...body, ...other }), 409);
    }
    assert.equal((await svix.endpoint.list(app)).data.length, 2);
    assert.equal((await svix.message.list(app)).data.length, 1);
  });

  test("a failure frees its idempotency key", async (site) => {
    await conflicts(post(site, "/app", { name: "A", uid: app }));
    await answers(post(site, "/app", { name: "A" }), 201);
  });

  test("a repeat that overlaps the first call is a 503", async (site) => {
    const hook = await svixHook(site);
    const { id } = await send(site);
    await hook.settled(1);
    const resend = () => post(site, `${A}/msg/${id}/endpoint/${hook.id}/resend`);
    const session = await holdEndpointLock(site, hook);
    const first = resend();
    await site.db.blockedBy(session);
    await answers(resend(), 503);
    await session.query("COMMIT");
    await answers(first, 202);
    await hook.received(2);
  });
}

sharingSvix("the Svix API", {}, (test) => {
  sdkTests(test);
  refusalTests(test);
  repeatTests(test);
});

testAlone("a Svix idempotency key lasts a day, and a message's as long as it", async (t) => {
  const site = await alone(t, { replicas: { sender: 0, sweeper: 0 } });
  const { application } = svixOf(site);
  await application.create({ name: "Acme Ltd", uid: app });
  const once = { idempotencyKey: "once" };
  const repeat = async () =>
    pluck([await application.create({ name: "A" }, once), await send(site, {}, once)], "id");
  const first = await repeat();
  await ageAnswers(site, "23 hours 58 minutes");
  assert.deepEqual(await repeat(), first);
  await ageAnswers(site, "3 minutes");
  const kept = (await repeat()).map((id, i) => id === first[i]);
  assert.deepEqual(kept, [false, true]);
});
