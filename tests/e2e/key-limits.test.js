import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import http2 from "node:http2";
import { describe } from "node:test";

import { PUBLIC_METHODS, startLink, test, until } from "../harness/index.js";
import { asksAbout, holdUpKeyLookups } from "../harness/storage/index.js";
import { allOf } from "./history-support.js";
import { assertError, call, head, post, Wire } from "./http-support.js";
import { inbox } from "./pull-support.js";
import { alone, invalid, pluck, range, sharing, statusOf } from "./support.js";

const MIB = 2 ** 20;
const ZEROS = Buffer.alloc(MIB);
const EVENT = { type: "a", payload: "{}" };
const PERMISSIONS = ["EMIT", "READ", "CONSUME", "MANAGE_KEYS", "MANAGE_ENDPOINTS"];
const UNDELIVERED = { sender: 0, sweeper: 0 };

// The site as a new key with that limit sees it.
async function limitedTo(site, rate_limit) {
  const { secret } = await site.api.createKey({ key: { permissions: PERMISSIONS, rate_limit } });
  return { ...site, key: secret, api: site.postern.client(secret) };
}

const burst = (count, make) => Promise.all(range(count).map(make));

// Begins a gRPC call without a key, whose message is to have `declared` MiB, and sends `most` of
// them unless the server ends it first. It never sends the rest.
function upload(t, service, rpc, declared, most) {
  const session = http2.connect(`http://${service.address}`).on("error", () => {});
  t.after(() => session.destroy());
  const stream = session.request({
    ":method": "POST",
    ":path": PUBLIC_METHODS[rpc].path,
    "content-type": "application/grpc",
    te: "trailers",
  });
  const state = { ended: false, sent: 0 };
  for (const event of ["response", "error", "close"]) stream.on(event, () => (state.ended = true));
  const sendMore = () => {
    if (!state.ended && state.sent < most) stream.write(ZEROS, () => sendMore(++state.sent));
  };
  const prefix = Buffer.alloc(5);
  prefix.writeUInt32BE(declared * MIB, 1);
  stream.write(prefix, sendMore);
  return state;
}

function rates(test) {
  test("a key past its rate gets 429 and Retry-After, and other keys do not", async (site) => {
    const relay = site.postern.replicas.relay[0].gatewayUrl;
    let accepted = 0;
    for (const origin of [undefined, relay]) {
      const [slow, twin] = [await limitedTo(site, 2), await limitedTo(site, 2)];
      const emit = (caller) => post({ ...caller, origin }, "emit", EVENT);
      const answers = await burst(40, () => emit(slow));
      const refusals = answers.filter(({ status }) => status !== 200);
      assert.ok(refusals.length > 0 && refusals.length <= 38, `${refusals.length} were refused`);
      for (const refusal of refusals) {
        await assertError(refusal, 429, "resource_exhausted", /2 calls a second/);
        assert.equal(refusal.headers["retry-after"], "1");
      }
      const others = await Promise.all([twin, twin, ...Array(10).fill(site)].map(emit));
      assert.deepEqual(pluck(others, "status"), Array(12).fill(200));
      await until(async () => (await emit(slow)).status === 200);
      accepted += 40 - refusals.length + 12 + 1;
    }
    assert.equal((await allOf(site.api.listEvents)).length, accepted);
  });

  test("over gRPC it gets RESOURCE_EXHAUSTED from each service, whatever tenant it names", async (site) => {
    const { id: endpoint_id } = await inbox(site, { types: ["none"] });
    for (const [rpc, request] of Object.entries({
      getOwnKey: {},
      emit: EVENT,
      emitBatch: { events: [EVENT] },
      claim: { endpoint_id },
    })) {
      const { api } = await limitedTo(site, 1);
      const statuses = await burst(20, () => statusOf(api[rpc](request)));
      assert.deepEqual([...new Set(statuses)].sort(), ["OK", "RESOURCE_EXHAUSTED"], rpc);
    }
    const slow = await limitedTo(site, 1);
    const answers = await burst(20, (n) =>
      post(slow, "emit", EVENT, { "postern-tenant": `t${n}` }),
    );
    assert.ok(pluck(answers, "status").includes(429));
  });

  test("a call over HTTP counts once, so a quiet key can make a second's worth", async (site) => {
    const slow = await limitedTo(site, 10);
    const answers = await burst(10, () => post(slow, "getOwnKey"));
    assert.deepEqual(pluck(answers, "status"), Array(10).fill(200));
  });

  test("no key or portal link is faster than the key that made it", async (site) => {
    const parent = await limitedTo(site, 100);
    const limitOf = async (key) => (await site.postern.client(key).getOwnKey()).rate_limit;
    for (const [asked, given] of [
      [0, 100],
      [101, 100],
      [7, 7],
    ]) {
      assert.equal(await limitOf((await limitedTo(parent, asked)).key), given);
    }
    assert.equal(await limitOf((await parent.api.createPortalLink({ tenant: "a" })).token), 100);
    assert.equal(await limitOf((await limitedTo(site, 0)).key), 0);
    for (const rate of [-1, 1_000_001]) await invalid(limitedTo(site, rate), /rate_limit: /);
  });
}

describe("limits on callers", { concurrency: 2 }, () => {
  const settings = { relay_http_listen: "127.0.0.1:0" };
  sharing("a key's rate", { settings, replicas: UNDELIVERED }, rates);

  test("a flood of wrong keys shares a few queries, and right ones go through", async (t) => {
    const site = await alone(t, { replicas: { ...UNDELIVERED, relay: 0, dispatcher: 0 } });
    const secrets = range(300).map(() => randomUUID());
    const isLookup = asksAbout(secrets);
    let lookups = 0;
    const link = await startLink(t, new URL(site.db.url).port);
    const carry = link.carry.bind(link);
    link.carry = (from, to) => {
      carry(from, to);
      if (from.localPort === link.port) from.on("data", (bytes) => (lookups += isLookup(bytes)));
    };
    await site.postern.replicas.admin[0].restart({ database_url: link.through(site.db.url) });
    const unused = await limitedTo(site, 0);
    const [right, ...wrong] = await burst(1 + secrets.length, () => Wire.open(site));

    const session = await holdUpKeyLookups(site);
    for (const [n, key] of secrets.entries()) await wrong[n].send(call({ key }, "getOwnKey"));
    assert.equal((await right.ask(head("GET", "/healthz"))).status, 200);
    await right.send(call(unused, "getOwnKey"));
    await site.db.blockedBy(session);
    assert.equal(await site.db.countBlockedBy(session), 1);
    await session.query("COMMIT");

    assert.equal((await right.next()).status, 200);
    for (const wire of wrong) await assertError(wire.next(), 401, "unauthenticated");
    assert.ok(lookups > 0 && lookups <= 10, `${lookups} queries`);
  });

  test("a gRPC port ends uploads that stall or are too large, and goes on serving", async (t) => {
    const site = await alone(t, { replicas: UNDELIVERED });
    const { relay, admin } = site.postern.replicas;
    const large = { type: "a", payload: "1".repeat(MIB) };
    for (const [[service], rpc, request] of [
      [relay, "emit", large],
      [admin, "getOwnKey", {}],
    ]) {
      const huge = upload(t, service, rpc, 1024, 1000);
      await until(() => huge.ended, `${service.role} to end an upload of 1 GiB`, 20_000);
      assert.ok(huge.sent < 1000, "it was to be ended while it was still being sent");

      // Together they are twice what a service holds of unfinished messages.
      const stalled = range(32).map(() => upload(t, service, rpc, 7, 6));
      const ended = () => stalled.filter((state) => state.ended).length;
      await until(() => ended() >= 8, `${service.role} to end stalled uploads`, 20_000);
      await until(() => stalled.every((state) => state.ended || state.sent === 6));
      assert.equal(await statusOf(site.api[rpc](request)), "OK");
    }
  });

  test("strangers' uploads end no call of a key's", async (t) => {
    const site = await alone(t, { replicas: { sender: 0, sweeper: 0 } });
    const box = await inbox(site);
    const request = { endpoint_id: box.id, limit: 1, wait: { seconds: 30 } };
    const claims = range(5).map(() => site.api.claim(request));
    // This one is answered on the same connection, so the others have arrived.
    await site.api.claim({ endpoint_id: box.id });
    const [dispatcher] = site.postern.replicas.dispatcher;
    const stalled = range(32).map(() => upload(t, dispatcher, "claim", 7, 6));
    await until(() => stalled.filter((state) => state.ended).length >= 8, "uploads to end", 20_000);

    await site.emitMany(5);
    assert.equal((await Promise.all(claims)).flatMap(({ deliveries }) => deliveries).length, 5);
  });
});
