// Svix's messages, which are events.

import assert from "node:assert/strict";

import { messageInRaw } from "svix";

import { duration, HANG, until } from "../harness/index.js";
import { oldEvents } from "../harness/storage/index.js";
import { allOf, PATIENT } from "./history-support.js";
import { ago, DAY, HOUR, pluck, range, tablesHolding } from "./support.js";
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

const MESSAGES = `/app/${app}/msg`;
const MESSAGE = { eventType: "invoice.paid", payload: { invoice: 42 } };
const MIB = 1 << 20;

const post = (site, body, options) => request(site, "POST", MESSAGES, { body, ...options });
const relayOf = (site) => ({ ...site, origin: site.postern.replicas.relay[0].gatewayUrl });
const countOf = async ({ api }) => (await allOf(api.listEvents)).length;

function sendingTests(test) {
  test("a message is an event, and an event from SQL is a message", async (site, svix) => {
    const hook = await svixHook(site);
    const fields = { ...MESSAGE, eventId: "order-1", channels: ["eu"] };
    const sent = await send(site, fields);
    assert.match(sent.id, /^evt_/);
    const event = {
      tenant: app,
      type: "invoice.paid",
      payload: '{"invoice":42}',
      channels: ["eu"],
    };
    assertHas(await site.api.getEvent(sent), { ...event, idempotency_key: "order-1" });
    for (const name of [sent.id, "order-1"])
      assertHas(await svix.message.get(app, name), { ...fields, timestamp: sent.timestamp });

    await hook.received(1);
    const id = await site.emit({ ...event, idempotency_key: "order-2" });
    assertHas(await svix.message.get(app, "order-2"), { ...fields, id, eventId: "order-2" });
    const { headers, text } = (await hook.received(2))[1];
    assert.deepEqual([headers["svix-id"], text], [id, event.payload]);
  });

  test("a payload's bytes are kept, and a raw one takes its place", async (site, svix) => {
    const hook = await svixHook(site);
    const payload = '{ "z":1.0,\n\t"a": [12345678901234567890, 1e2, "\\u00e9é\\/"], "z": null }';
    const sent = await post(site, `{"payload": ${payload} , "eventType": "a"}`);
    const read = await request(site, "GET", `${MESSAGES}/${sent.json.id}`);
    for (const { text } of [sent, read]) assert.ok(text.includes(payload), text);
    assert.equal((await hook.received(1))[0].text, payload);

    await svix.message.create(app, messageInRaw("a", "[1.0, 2]"));
    assert.equal((await hook.received(2))[1].text, "[1.0, 2]");
  });

  test("bad fields are refused by name, and send nothing", async (site) => {
    const create = (fields) => post(site, { ...MESSAGE, ...fields });
    await refusesEach(create, {
      eventType: [undefined, "", "a b", "postern.mine", "x".repeat(256)],
      payload: [undefined, null, [], "text"],
      eventId: ["a b", "x".repeat(256)],
      channels: [["a b"], ["x".repeat(256)], range(11).map(String)],
      deliverAt: ["soon"],
      payloadRetentionPeriod: [5],
      transformationsParams: [{ rawPayload: "<xml/>" }, { headers: { a: "b" } }],
    });
    const sized = (bytes) => ({ payload: { a: "x".repeat(bytes - '{"a":""}'.length) } });
    await answers(create(sized(MIB + 1)), 413, "payload_too_large");
    await missing(request(site, "POST", "/app/unknown/msg", { body: MESSAGE }));
    assert.equal(await countOf(site), 0);
    const most = { ...sized(MIB), eventId: "x".repeat(255), payloadRetentionPeriod: 90 };
    await answers(create(most), 202);
  });

  test("a repeated eventId is a conflict, but only in its application", async (site, svix) => {
    const message = { ...MESSAGE, eventId: "once" };
    const race = await Promise.all(range(6).map(() => post(site, message)));
    assert.deepEqual(pluck(race, "status").sort(), [202, 409, 409, 409, 409, 409]);
    await conflicts(send(site, message));
    await conflicts(send(site, { ...message, payload: {} }));
    await svix.application.create({ name: "Globex", uid: "globex" });
    await svix.message.create("globex", message);
    assert.equal(await countOf(site), 2);
  });

  test("a repeated idempotency key gets the first message, at either port", async (site, svix) => {
    for (const eventId of [null, "order-1"]) {
      const headers = { "idempotency-key": `for ${eventId}` };
      const create = (port, fields) => post(port, { ...MESSAGE, eventId, ...fields }, { headers });
      const first = await answers(create(site), 202);
      assertHas(await svix.message.get(app, first.id), { eventId });
      for (const port of [site, relayOf(site)]) {
        assert.deepEqual(await answers(create(port), 202), first);
        for (const other of [{ payload: {} }, { channels: ["eu"] }, { deliverAt: new Date() }])
          await conflicts(create(port, other));
      }
    }
    assert.equal(await countOf(site), 2);
    const other = await send(site, { eventId: "order-2" }, { idempotencyKey: "for order-1" });
    assert.deepEqual([other.eventId, await countOf(site)], ["order-2", 3]);
  });

  test("an inline application is made if the path names none", async (site, svix) => {
    const create = (name, application) => svix.message.create(name, { ...MESSAGE, application });
    const globex = { name: "Globex", uid: "globex" };
    const sent = await Promise.all(range(4).map(() => create("globex", globex)));
    await create("globex", { name: "Ignored", uid: "ignored" });
    assertHas(await svix.application.get("globex"), globex);
    assertHas(await svix.message.get("globex", sent[0].id), MESSAGE);

    for (const uid of [undefined, "other"])
      await refusedFor(create("initech", { name: "Initech", uid }), "application");
    assert.deepEqual(pluck((await svix.application.list()).data, "uid"), [app, "globex"]);
    assert.equal(await countOf(site), 5);
  });

  test("the relay's port takes messages, and does nothing else", async (site, svix) => {
    const hook = await svixHook(site);
    const relay = svixOf(relayOf(site));
    const { id } = await relay.message.create((await svix.application.get(app)).id, MESSAGE);
    assert.equal((await hook.received(1))[0].headers["svix-id"], id);

    const application = { name: "Globex", uid: "globex" };
    await refusedFor(relay.message.create("globex", { ...MESSAGE, application }), "application");
    await missing(relay.message.list(app));
    await missing(relay.application.create(application));
  });
}

function readingTests(test) {
  test("a list goes newest first, as far back as history is kept", async (site, svix) => {
    const old = await oldEvents(site, 1, 100, app);
    await site.emit({ tenant: "globex" });
    const ids = [...old, ...pluck(await inOrder(4, () => send(site)), "id")];
    await assertPages((options) => svix.message.list(app, options), ids.reverse());
  });

  test("a list is filtered by types, channel and time", async (site, svix) => {
    const [ago3, ago2, ago1] = await inOrder(3, (n) => oldEvents(site, 1, 3 - n, app));
    const a = await send(site, { eventType: "a", channels: ["eu", "us"] });
    const b = await send(site, { eventType: "b", channels: ["us"] });
    for (const [filter, ids] of [
      [{ eventTypes: ["a"] }, [a.id]],
      [{ eventTypes: ["a", "b", "c"] }, [b.id, a.id]],
      [{ channel: "eu" }, [a.id]],
      [{ channel: "eu", eventTypes: ["b"] }, []],
      [{ before: ago(1.5 * DAY) }, [ago2, ago3]],
      [{ after: ago(2.5 * DAY), before: ago(0.5 * DAY) }, [ago1, ago2]],
      [{ after: ago(2.5 * DAY), iterator: ago1[0] }, [ago2]],
      // On its own, `after` starts from the oldest.
      [{ after: ago(2.5 * DAY), limit: 2 }, [ago1, ago2]],
    ]) {
      const found = idsOf(await svix.message.list(app, filter));
      assert.deepEqual(found, ids.flat(), JSON.stringify(filter));
    }
    for (const name of ["event_types", "event_types[]"]) {
      const { json } = await request(site, "GET", `${MESSAGES}?${name}=a&${name}=b`);
      assert.deepEqual(idsOf(json), [b.id, a.id], name);
    }
  });

  test("a payload shows as an object, masked, and only if it is wanted", async (site, svix) => {
    await site.emit({ tenant: app, payload: "[1]" });
    const deliver_at = new Date(Date.now() + HOUR);
    const coded = { tenant: app, payload: '{"code":"418093"}', redact: ["/code"], deliver_at };
    const id = await site.emit(coded);
    const payloads = async (options) =>
      pluck([await svix.message.get(app, id, options)], "payload").concat(
        pluck((await svix.message.list(app, options)).data, "payload"),
      );
    const masked = { code: "[redacted]" };
    assert.deepEqual(await payloads(), [masked, masked, { data: [1] }]);
    assert.deepEqual(await payloads({ withContent: false }), [{}, {}, {}]);
    const quiet = await request(site, "POST", `${MESSAGES}?with_content=false`, { body: MESSAGE });
    assertHas(quiet.json, { payload: {}, eventId: null, channels: null });
  });
}

function erasingTests(test) {
  // Sends a message, and deletes its content when `moment` has come.
  async function sendAndErase(site, moment, fields) {
    const svix = svixOf(site);
    const mark = `private to ${site.environment}`;
    const body = { ...MESSAGE, payload: { mark }, eventId: "order-1", ...fields };
    const headers = { "idempotency-key": "first" };
    const { id } = await answers(post(site, body, { headers }), 202);
    await moment(id);
    assert.notDeepEqual(await tablesHolding(site, mark), []);

    await svix.message.expungeContent(app, "order-1");
    assert.deepEqual(await tablesHolding(site, mark), []);
    assertHas(await svix.message.get(app, id), { payload: { expired: true } });
    await svix.message.expungeContent(app, id);
    return id;
  }

  test("deleting content discards what is owed, and nothing else", async (site, svix) => {
    const done = await svixHook(site);
    const failing = await svixHook(site, 500, { policy: PATIENT });
    const paused = await svixHook(site);
    await paused.pause();
    const other = await send(site, MESSAGE);
    const id = await sendAndErase(site, () =>
      Promise.all([done.settled(2), failing.attempted(2), paused.written(2)]),
    );

    const states = async (hook) => pluck(await hook.deliveries(), "state");
    assert.deepEqual(await states(done), ["DELIVERED", "DELIVERED"]);
    assert.deepEqual(await states(failing), ["FAILED", "EXHAUSTED"]);
    assert.deepEqual(await states(paused), ["PENDING", "EXHAUSTED"]);
    assertHas(await svix.message.get(app, other.id), MESSAGE);
    await answers(svix.messageAttempt.resend(app, id, done.id), 400, "missing_payload");
    await conflicts(send(site, { eventId: "order-1" }));
  });

  test("deleting the content of a scheduled message calls it off", async (site, svix) => {
    const deliverAt = new Date(Date.now() + HOUR);
    const scheduled = async (id) => {
      assertHas(await svix.message.get(app, id), { deliverAt });
      assertHas(await site.api.getEvent({ id }), { state: "SCHEDULED" });
    };
    const id = await sendAndErase(site, scheduled, { deliverAt });
    assertHas(await site.api.getEvent({ id }), { state: "DISCARDED" });
  });

  test("content can be deleted while a request is out, which is the last", async (site) => {
    const policy = { ...PATIENT, request_timeout: duration(2000) };
    const hook = await svixHook(site, HANG, { policy });
    await sendAndErase(site, () => hook.received(1));
    assertHas((await hook.settled(1))[0], { state: "EXHAUSTED" });
    await until(() => hook.receiver.open === 0);
    assert.equal(hook.requests.length, 1);
  });
}

const settings = { relay_http_listen: "127.0.0.1:0", retain_events: "365d" };

sharingSvix("Svix's messages", { settings }, (test) => {
  erasingTests(test);
  sendingTests(test);
  readingTests(test);
});
