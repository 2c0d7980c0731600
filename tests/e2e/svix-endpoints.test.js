// Svix's endpoints: their settings, secrets and headers, and the requests that they get.

import assert from "node:assert/strict";

import { Webhook } from "svix";

import { millis, startReceiver, test as testAlone } from "../harness/index.js";
import { relayed } from "./history-support.js";
import { inbox } from "./pull-support.js";
import { alone, assertBetween, inTurn, pluck, range } from "./support.js";
import {
  answers,
  app,
  assertHas,
  assertPages,
  conflicts,
  idsOf,
  inOrder,
  missing,
  refusedFor,
  refusesEach,
  request,
  send,
  sharingSvix,
  svixHook,
  svixOf,
} from "./svix-support.js";

const ENDPOINTS = `/app/${app}/endpoint`;
const FULL = {
  uid: "crm",
  description: "The CRM",
  filterTypes: ["invoice.*"],
  channels: ["eu"],
  metadata: { team: "billing" },
  throttleRate: 50,
};
const BARE = { uid: null, filterTypes: null, channels: null, throttleRate: null, metadata: {} };

const secretOf = (letter) => `whsec_${letter.repeat(32)}`;
const mapOf = (count) => Object.fromEntries(range(count).map((n) => [`x-${n}`, "a"]));
const namesOf = (count) => range(count).map((n) => `a${n}.*`);
const catalogue = ({ eventType }, name, more) =>
  eventType.create({ name, description: "", ...more });

// Sends a message, and gives the request that it caused.
async function nextRequest(hook, fields) {
  const count = hook.requests.length + 1;
  await send(hook.site, fields);
  return (await hook.received(count)).at(-1);
}

function assertSignedBy({ text, headers }, ...secrets) {
  const time = new Date(headers["svix-timestamp"] * 1000);
  const signatures = secrets.map((key) => new Webhook(key).sign(headers["svix-id"], time, text));
  assert.equal(headers["svix-signature"], signatures.join(" "));
}

function settingTests(test) {
  test("an endpoint is one of the tenant's, with Svix's retry schedule", async (site, svix) => {
    const { id, endpoint, receiver } = await svixHook(site, 200, FULL);
    assertHas(endpoint, { ...FULL, url: receiver.url, rateLimit: 50, version: 1, disabled: false });
    for (const name of [id, "crm"]) assert.deepEqual(await svix.endpoint.get(app, name), endpoint);

    const native = await site.api.getEndpoint({ id });
    assertHas(native, { tenant: app, external_id: "crm", labels: FULL.metadata, kind: "HTTP" });
    assertHas(native, { types: FULL.filterTypes, channels: FULL.channels });
    assertHas(native.policy, { rate_limit: 50, request_timeout: null });
    const delays = [5, 300, 1800, 7200, 18000, 36000, 36000];
    assert.deepEqual(pluck(native.policy.retry_delays, "seconds"), delays);
  });

  test("only the tenant's HTTP endpoints show, and each keeps its format", async (site, svix) => {
    const own = await site.hook(200, { tenant: app, external_id: "own" });
    const others = [await site.hook(), await inbox(site, { tenant: app })];
    others.push(await site.hook(200, { tenant: "globex" }));
    assert.deepEqual(idsOf(await svix.endpoint.list(app)), [own.id]);
    for (const { id } of others) await missing(svix.endpoint.get(app, id));

    await svix.endpoint.update(app, "own", { url: own.receiver.url });
    const { json, headers } = await nextRequest(own, { payload: { n: 1 } });
    assert.deepEqual([json.data, "webhook-id" in headers], [{ n: 1 }, true]);
  });

  test("an imported endpoint goes by the id that it had in Svix", async (site, svix) => {
    const imported_id = "ep_1srOrx2ZWZBpBUvZwXKQmoEYga2";
    const hook = await site.hook(200, { tenant: app, imported_id });
    const { id } = await send(site);
    await hook.settled(1);
    assert.equal((await svix.endpoint.get(app, imported_id)).id, imported_id);
    assert.deepEqual(idsOf(await svix.endpoint.list(app)), [imported_id]);
    assert.deepEqual(idsOf(await svix.endpoint.list(app, { iterator: imported_id })), []);
    const { data } = await svix.messageAttempt.listByMsg(app, id, { endpointId: imported_id });
    assert.deepEqual(pluck(data, "endpointId"), [imported_id]);
  });

  test("a uid is unique in its application until its endpoint is deleted", async (site, svix) => {
    const first = await svixHook(site, 200, { uid: "crm" });
    await conflicts(svixHook(site, 200, { uid: "crm" }));
    await conflicts(svix.endpoint.patch(app, (await svixHook(site)).id, { uid: "crm" }));
    await svix.application.create({ name: "Globex", uid: "globex" });
    await svixHook(site, 200, { uid: "crm" }, "globex");

    await svix.endpoint.delete(app, "crm");
    await missing(svix.endpoint.get(app, first.id));
    await missing(svix.endpoint.delete(app, first.id));
    assert.notEqual((await svixHook(site, 200, { uid: "crm" })).id, first.id);
  });

  test("PUT replaces all but the secret and headers, or makes an endpoint", async (site, svix) => {
    const put = (name, body) => request(site, "PUT", `${ENDPOINTS}/${name}`, { body });
    const [secret, headers] = [secretOf("a"), { "x-team": "billing" }];
    const hook = await svixHook(site, 200, { ...FULL, disabled: true, secret, headers });
    const { url } = hook.receiver;
    const replaced = await answers(put("crm", { url }), 200);
    assertHas(replaced, { ...BARE, id: hook.id, description: "", disabled: false });
    const got = await nextRequest(hook);
    assertSignedBy(got, secret);
    assertHas(got.headers, headers);
    assert.equal((await site.api.getEndpoint({ id: hook.id })).policy.retry_delays.length, 7);

    const { id } = await answers(put("unused", { url, uid: "new" }), 201);
    assert.equal((await svix.endpoint.get(app, "new")).id, id);
    await missing(svix.endpoint.get(app, "unused"));
  });

  test("PATCH changes what it names, and null clears", async (site, svix) => {
    const { id } = await svixHook(site, 200, FULL);
    const patch = (fields) => svix.endpoint.patch(app, id, fields);
    assertHas(await patch({}), FULL);
    const change = { description: "", metadata: { a: "b" }, channels: ["us"], throttleRate: 5 };
    assertHas(await patch(change), { ...FULL, ...change });
    assertHas(await patch({ ...BARE, metadata: null }), BARE);
    await refusesEach(patch, { url: [null], description: [null], disabled: [null] });
    assert.equal((await site.api.getEndpoint({ id })).policy.retry_delays.length, 7);
  });

  test("bad fields are refused by Svix's names, and make nothing", async (site, svix) => {
    const { url } = await startReceiver(site.t);
    const create = (fields) => request(site, "POST", ENDPOINTS, { body: { url, ...fields } });
    await refusesEach(create, {
      url: [undefined, "hook", url.replace("http", "ftp"), url.padEnd(2049, "x")],
      uid: ["a b", "ep_mine", "x".repeat(256)],
      description: ["x".repeat(1025)],
      filterTypes: [["a b"], namesOf(101)],
      channels: [["a b"], ["x".repeat(256)], range(11).map(String)],
      metadata: [mapOf(21), { "a b": "" }, { a: "b\nc" }, { a: "x".repeat(256) }],
      secret: ["whsec_!", `whsk_${"a".repeat(44)}`],
      headers: [mapOf(21), { a: "x".repeat(4096) }],
      version: [2],
      throttleRate: [-1],
    });
    assert.deepEqual(idsOf(await svix.endpoint.list(app)), []);

    const most = { url: url.padEnd(2048, "x"), uid: "x".repeat(255), metadata: mapOf(20) };
    Object.assign(most, { description: "x".repeat(1024), filterTypes: namesOf(100), version: 1 });
    assertHas(await answers(create({ ...most, headers: mapOf(20) }), 201), most);
  });

  test("an exact type must be in the catalogue, and not archived", async (site, svix) => {
    await catalogue(svix, "known");
    await catalogue(svix, "retired", { archived: true });
    const { id, receiver } = await svixHook(site, 200, { filterTypes: ["known"] });
    const fields = { url: receiver.url, filterTypes: ["known", "retired", "unknown"] };
    for (const call of [
      () => svix.endpoint.create(app, fields),
      () => svix.endpoint.update(app, id, fields),
      () => svix.endpoint.patch(app, id, fields),
    ]) {
      assert.match(await refusedFor(call(), "filterTypes"), /retired, unknown/);
    }
    await svix.eventType.delete("known");
    assertHas(await svix.endpoint.patch(app, id, { uid: "kept" }), { filterTypes: ["known"] });
  });

  test("a list goes newest first, or as `order` says", async (site, { endpoint }) => {
    const ids = pluck(await inOrder(5, () => svixHook(site)), "id");
    await assertPages((options) => endpoint.list(app, { ...options, order: "ascending" }), ids);
    await assertPages((options) => endpoint.list(app, options), ids.reverse());

    await endpoint.delete(app, ids[2]);
    assert.deepEqual(idsOf(await endpoint.list(app, { iterator: ids[2] })), ids.slice(3));
  });
}

function sendingTests(test) {
  test("a request has Svix's format, and the same id when it is retried", async (site, svix) => {
    const hook = await svixHook(site, inTurn(500));
    const { id } = await send(site, { eventId: "order-1", payload: { invoice: 42 } });
    const [failed] = await hook.attempted(1);
    assertBetween(millis(failed.next_attempt_at) - hook.requests[0].at, 4000, 60_000);
    await svix.messageAttempt.resend(app, id, hook.id);

    const webhook = new Webhook((await svix.endpoint.getSecret(app, hook.id)).key);
    for (const { text, headers } of await hook.received(2)) {
      assert.deepEqual(webhook.verify(text, headers), { invoice: 42 });
      assertHas(headers, { "svix-id": id, "user-agent": "Postern", "webhook-id": undefined });
    }
  });

  test("types, patterns and channels choose messages, and [] means any", async (site, svix) => {
    await catalogue(svix, "user.new");
    const wanted = [
      [{ filterTypes: ["user.new"] }, [2]],
      [{ filterTypes: ["invoice.*"] }, [0, 1]],
      [{ channels: ["eu", "asia"] }, [1]],
      [{ filterTypes: [], channels: [] }, [0, 1, 2]],
      [{ disabled: true }, []],
    ];
    const hooks = await Promise.all(wanted.map(([fields]) => svixHook(site, 200, fields)));
    const messages = [{}, { channels: ["eu"] }, { eventType: "user.new", channels: ["us"] }];
    const ids = pluck(await inOrder(3, (n) => send(site, messages[n])), "id");
    await relayed(site);
    for (const [i, hook] of hooks.entries()) {
      const got = (await hook.deliveries()).map(({ event_id }) => ids.indexOf(event_id));
      assert.deepEqual(got.sort(), wanted[i][1]);
    }
  });

  test("what a disabled endpoint is owed is sent when it is enabled", async (site, svix) => {
    const hook = await svixHook(site);
    await hook.pause();
    await send(site);
    await hook.written(1);
    assertHas(await svix.endpoint.patch(app, hook.id, { disabled: true }), { disabled: true });
    await site.roundTrip();
    assert.equal(hook.requests.length, 0);
    await svix.endpoint.patch(app, hook.id, { disabled: false });
    await hook.received(1);
  });

  test("a 410 stops attempts until health is reset, and disables nothing", async (site, svix) => {
    const hook = await svixHook(site, inTurn(410));
    await send(site);
    await hook.becomes(({ gone }) => gone);
    await send(site);
    await hook.written(2);
    await site.roundTrip();
    assert.equal(hook.requests.length, 1);
    assertHas(await svix.endpoint.get(app, hook.id), { disabled: false });
    await site.api.resetEndpointHealth({ id: hook.id });
    await hook.received(2);
  });

  test("after a rotation the last old key signs too, for its grace period", async (site, svix) => {
    const hook = await svixHook(site, 200, { secret: secretOf("a") });
    const rotate = (body) =>
      request(site, "POST", `${ENDPOINTS}/${hook.id}/secret/rotate`, { body });
    await svix.endpoint.rotateSecret(app, hook.id, { key: secretOf("b") });
    assertSignedBy(await nextRequest(hook), secretOf("b"), secretOf("a"));

    const { key } = await answers(rotate({ key: null }), 200);
    assert.deepEqual(await svix.endpoint.getSecret(app, hook.id), { key });
    assertSignedBy(await nextRequest(hook), key, secretOf("b"));

    await answers(rotate({ key: secretOf("c"), gracePeriodSeconds: 0 }), 200);
    await refusesEach(rotate, { key: ["whsec_!"], gracePeriodSeconds: [-1, 604_801] });
    assertSignedBy(await nextRequest(hook), secretOf("c"));
  });

  test("headers are replaced or merged, and sensitive values stay hidden", async (site, svix) => {
    const { endpoint } = svix;
    const hook = await svixHook(site, 200, { headers: { "x-old": "0" } });
    const headers = { "x-a": "1", "x-b": "2", "x-c": "3", Authorization: "Basic c2VjcmV0" };
    await endpoint.updateHeaders(app, hook.id, { headers });
    const changes = { headers: { "x-a": null, "x-d": "4" }, deleteHeaders: ["x-b"] };
    await endpoint.patchHeaders(app, hook.id, changes);
    const shown = { headers: { "x-c": "3", "x-d": "4" }, sensitive: ["Authorization"] };
    assert.deepEqual(await endpoint.getHeaders(app, hook.id), shown);
    const sent = { ...shown.headers, authorization: headers.Authorization };
    assertHas((await nextRequest(hook)).headers, { ...sent, "x-old": undefined, "x-a": undefined });

    const bad = [{ "svix-id": "1" }, { "Content-Length": "1" }, { "a b": "1" }, { a: "b\r\nc" }];
    for (const call of ["updateHeaders", "patchHeaders"]) {
      const change = (fields) => endpoint[call](app, hook.id, fields);
      await refusesEach(change, { headers: [...bad, { a: 1 }] });
    }
    await refusesEach((fields) => endpoint.updateHeaders(app, hook.id, fields), {
      headers: [undefined, null],
    });
    assert.deepEqual(await endpoint.getHeaders(app, hook.id), shown);
  });
}

sharingSvix("Svix's endpoints", {}, (test) => {
  sendingTests(test);
  settingTests(test);
});

testAlone("a Svix endpoint's URL must pass the address guard", async (t) => {
  const replicas = { relay: 0, dispatcher: 0, sender: 0, sweeper: 0 };
  const site = await alone(t, { replicas, settings: { allow_loopback: false } });
  const svix = svixOf(site);
  await svix.application.create({ name: "Acme Ltd", uid: app });
  const { url } = await startReceiver(t);
  const create = (fields) => svix.endpoint.create(app, fields);
  await refusesEach(create, { url: [url, url.replace("http", "https")] });
});
