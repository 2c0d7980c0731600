import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { brotliCompressSync, constants, deflateSync, gzipSync } from "node:zlib";

import { createAuthority, get, test, until } from "../harness/index.js";
import { assertError, call, callHead, head, post, Wire } from "./http-support.js";
import { inbox } from "./pull-support.js";
import { alone, payloadOf, pluck, range, sharing } from "./support.js";

const KIB = 2 ** 10;
const MIB = 2 ** 20;
const EVENT = { type: "a", payload: "{}" };
const CHUNKED = { "transfer-encoding": "chunked" };
const HEALTH = head("GET", "/healthz");
const ANY_PORT = "127.0.0.1:0";
const LISTENERS = { metrics_listen: ANY_PORT, probe_listen: ANY_PORT, relay_http_listen: ANY_PORT };
const UNDELIVERED = { sender: 0, sweeper: 0 };

const ENCODERS = {
  gzip: gzipSync,
  deflate: deflateSync,
  br: (text) => brotliCompressSync(text, { params: { [constants.BROTLI_PARAM_QUALITY]: 1 } }),
};

const eventOf = (bytes) => ({ type: "a", payload: "1".repeat(bytes) });
const chunk = (text, extension = "") => `${text.length.toString(16)}${extension}\r\n${text}\r\n`;
const fillers = (count, value = "a") =>
  Object.fromEntries(range(count).map((n) => [`x-${n}`, value]));

// The site as it is seen at each of its HTTP ports, with a `path` that answers GET there.
async function portsOf(site) {
  const [[admin], [relay]] = [site.postern.replicas.admin, site.postern.replicas.relay];
  return {
    admin: { ...site, origin: admin.consoleUrl, path: "/healthz" },
    relay: { ...site, origin: relay.gatewayUrl, path: "/healthz" },
    metrics: { ...site, origin: await admin.origin("metrics"), path: "/metrics" },
    probes: { ...site, origin: await admin.origin("probes"), path: "/livez" },
  };
}

// Opens them in turn, so that the first has waited longest.
async function openMany(site, count) {
  const wires = [];
  while (wires.length < count) wires.push(await Wire.open(site));
  return wires;
}

// After such a refusal the server cannot tell where the next request begins.
async function assertFatal(site, bytes, status, code, message) {
  const wire = await Wire.open(site);
  const response = await wire.ask(bytes);
  await assertError(response, status, code, message);
  assert.equal(response.headers.connection, "close");
  await wire.ended();
}

function timeLimits(test) {
  test("a head or a body that drips is cut, and a connection that only waits is not", async (site) => {
    const ports = await portsOf(site);
    const [unused, used] = await openMany(site, 2);
    await used.ask(HEALTH);
    const starts = [
      ...Object.values(ports).map((port) => [port, `GET ${port.path} HTTP/1.1\r\nx-slow: `]),
      [site, callHead(site, "emit", { "content-length": KIB })],
      [site, callHead(site, "emit", { "content-length": MIB })],
      [site, `${callHead(site, "emit", CHUNKED)}1000\r\n`],
    ];
    await Promise.all(
      starts.map(async ([port, start]) => {
        const wire = await Wire.open(port);
        await wire.send(start);
        wire.drip();
        await wire.ended();
      }),
    );
    // A browser opens a connection ahead of its request.
    for (const wire of [unused, used])
      assert.equal((await wire.ask(call(site, "listEndpoints"))).status, 200);
  });
}

function syntax(test) {
  test("one connection carries many requests, refused or not, until it asks to close", async (site) => {
    const wire = await Wire.open(site);
    for (const [request, status] of [
      [call(site, "emit", EVENT), 200],
      [call(site, "emit", "{oops"), 400],
      [call({ key: "wrong" }, "emit", EVENT), 401],
      [call(site, "emit", eventOf(100 * KIB)), 200],
      [call(site, "/absent"), 404],
      [`\r\n${HEALTH}`, 200],
      [head("GET", "http://localhost/health%7a?a=b"), 200],
    ]) {
      const response = await wire.ask(request);
      assert.deepEqual([response.status, response.headers.connection], [status, "keep-alive"]);
    }
    assert.equal(
      (await wire.ask(call(site, "getOwnKey", {}, { connection: "close" }))).status,
      200,
    );
    await wire.ended();

    const old = await Wire.open(site);
    assert.equal((await old.ask("GET /healthz HTTP/1.0\r\n\r\n")).status, 200);
    await old.ended();
  });

  test("a request takes nothing over from the one before it", async (site) => {
    const wire = await Wire.open(site);
    const tenantOf = async (headers) =>
      (await wire.ask(call(site, "getOwnKey", {}, headers))).json.tenant;
    assert.equal(await tenantOf({ "postern-tenant": "acme" }), "acme");
    assert.equal(await tenantOf({}), undefined);
    const keyless = call(site, "getOwnKey", {}, { authorization: "" });
    await assertError(wire.ask(keyless), 401, "unauthenticated");
  });

  test("requests that are sent together are answered in order", async (site) => {
    const wire = await Wire.open(site);
    const sizes = [1, 100 * KIB, 2, 3, 20 * KIB, 4];
    await wire.send(Buffer.concat(sizes.map((size) => call(site, "emit", eventOf(size)))));
    await wire.send(HEALTH);
    for (const size of sizes) {
      const { eventId: id } = (await wire.next()).json;
      assert.equal((await site.api.getEvent({ id })).payload.length, size);
    }
    assert.equal(String((await wire.next()).bytes), "ok\n");
  });

  test("a request can arrive a byte at a time, and its client can stop sending", async (site) => {
    const wire = await Wire.open(site);
    const body = `${chunk('{"type":"a",')}${chunk('"payload":1}')}0\r\n\r\n`;
    for (const byte of callHead(site, "emit", CHUNKED) + body) {
      await wire.send(byte);
      await sleep(1);
    }
    wire.socket.end();
    assert.equal((await wire.next()).status, 200);
  });

  test("100 Continue invites a body, unless a large one would be refused", async (site) => {
    const asking = (length) => ({ expect: "100-continue", "content-length": length });
    const wire = await Wire.open(site);
    for (const size of [1, 100 * KIB]) {
      const body = JSON.stringify(eventOf(size));
      assert.equal((await wire.ask(callHead(site, "emit", asking(body.length)))).status, 100);
      assert.equal((await wire.ask(body)).status, 200);
    }
    const stranger = callHead({ key: "wrong" }, "emit", asking(MIB));
    await assertFatal(site, stranger, 401, "unauthenticated");
    await assertFatal(site, callHead(site, "emit", asking(8 * MIB + 1)), 413, "resource_exhausted");
  });

  test("a body that is left unread is never taken for a request", async (site) => {
    const body = String(call(site, "emit", EVENT)).padEnd(MIB);
    await assertFatal(site, call({ key: "wrong" }, "emit", body), 401, "unauthenticated");
    await assertFatal(site, call(site, "/absent", body), 404, "unimplemented");
    assert.deepEqual((await site.api.listEvents()).events, []);
  });

  test("a body can come in chunks, with extensions and trailers", async (site) => {
    const wire = await Wire.open(site);
    for (const size of [1, 200 * KIB]) {
      const pieces = JSON.stringify(eventOf(size)).match(/^.{5}|.{1,5000}/g);
      const body = `${pieces.map((piece) => chunk(piece, ";a=b")).join("")}0\r\nx-sum: 1\r\n\r\n`;
      const { eventId: id } = (await wire.ask(callHead(site, "emit", CHUNKED) + body)).json;
      assert.equal((await site.api.getEvent({ id })).payload.length, size);
    }
    const start = callHead(site, "emit", CHUNKED);
    await assertFatal(site, `${start}oops\r\n`, 400, "invalid_argument");
    await assertFatal(site, `${start}800001\r\n`, 413, "resource_exhausted");
    await assertFatal(site, `${start}1;a=${"b".repeat(MIB)}`, 400, "invalid_argument");
  });

  test("a request whose length is in doubt is refused, with all that follows it", async (site) => {
    const body = `${chunk(JSON.stringify(EVENT))}0\r\n\r\n${call(site, "emit", EVENT)}`;
    const request = (headers) => callHead(site, "emit", headers) + body;
    for (const headers of [
      { "content-length": [2, 3] },
      { "content-length": "2, 3" },
      { "content-length": "-1" },
      { "content-length": "9".repeat(30) },
      { "content-length ": 2 },
      { "content-length": 2, ...CHUNKED },
      { ...CHUNKED, "content-length": 2 },
      { "transfer-encoding": ["chunked", "chunked"] },
    ]) {
      await assertFatal(site, request(headers), 400, "invalid_argument", /HTTP/);
    }
    for (const coding of ["gzip", "identity", "gzip, chunked", "chunked, gzip"]) {
      const coded = request({ "transfer-encoding": coding });
      await assertFatal(site, coded, 501, "unimplemented", /^transfer-encoding: /);
    }
    await assertFatal(site, "oops\r\n\r\n", 400, "invalid_argument");
    assert.deepEqual((await site.api.listEvents()).events, []);
  });

  test("every port takes 100 headers or 32 KiB of them, and no more", async (site) => {
    for (const port of Object.values(await portsOf(site))) {
      const request = (headers) => head("GET", port.path, headers);
      const wire = await Wire.open(port);
      // Host is one of them.
      for (const headers of [fillers(99), fillers(1, "a".repeat(31 * KIB))])
        assert.equal((await wire.ask(request(headers))).status, 200, port.path);
      for (const bytes of [
        request(fillers(100)),
        request(fillers(1, "a".repeat(32 * KIB))),
        request(fillers(33, "a".repeat(KIB))),
        head("GET", `${port.path}?${"a".repeat(32 * KIB)}`),
        `GET ${port.path} HTTP/1.1\r\nx-endless: ${"a".repeat(MIB)}`,
      ]) {
        await assertFatal(port, bytes, 431, "resource_exhausted", /headers/);
      }
    }
  });
}

function content(test) {
  test("a body can be in gzip, deflate or br, and in no other encoding", async (site) => {
    const emit = (encoding, body) => post(site, "emit", body, { "content-encoding": encoding });
    const text = JSON.stringify(eventOf(100 * KIB));
    const all = { ...ENCODERS, GZIP: gzipSync, identity: String };
    for (const [encoding, encode] of Object.entries(all)) {
      const { eventId: id } = (await emit(encoding, encode(text))).json;
      assert.equal((await site.api.getEvent({ id })).payload.length, 100 * KIB, encoding);
    }
    for (const [encoding, encode] of Object.entries(ENCODERS)) {
      for (const body of [JSON.stringify(EVENT), encode(text).subarray(0, -4)])
        await assertError(emit(encoding, body), 400, "invalid_argument", /encoding/);
    }
    for (const encoding of ["zstd", "gzip, br"])
      await assertError(emit(encoding, EVENT), 415, "unimplemented", /^content-encoding: /);
  });

  test("a compressed body is held to the limit by what it expands to", async (site) => {
    const { token } = await site.api.createPortalLink({ tenant: "acme" });
    for (const [caller, limit] of [
      [site, 8 * MIB],
      [{ ...site, key: token }, 512 * KIB],
    ]) {
      for (const [encoding, encode] of Object.entries(ENCODERS)) {
        const send = (size) =>
          post(caller, "getOwnKey", encode("{}".padEnd(size)), { "content-encoding": encoding });
        assert.equal((await send(limit)).status, 200, encoding);
        await assertError(send(limit + 1), 413, "resource_exhausted");
      }
    }
  });

  test("Range and Accept-Encoding are ignored", async (site) => {
    const wire = await Wire.open(site);
    for (const range of ["bytes=0-0", "bytes=0-0,1-1", "bytes=99999-", "oops"]) {
      const headers = { range, "accept-encoding": "br, gzip" };
      const page = await wire.ask(head("GET", "/healthz", headers));
      assert.deepEqual([page.status, String(page.bytes)], [200, "ok\n"], range);
      const answer = await wire.ask(call(site, "getOwnKey", {}, headers));
      assert.deepEqual([answer.status, answer.json.environment], [200, site.environment], range);
    }
  });

  test("HEAD gives GET's headers and no body", async (site) => {
    const { admin, probes } = await portsOf(site);
    for (const [port, path] of [
      [admin, "/healthz"],
      [admin, "/"],
      [admin, "/api/absent"],
      [probes, "/livez"],
    ]) {
      const wire = await Wire.open(port);
      const bare = await wire.ask(head("HEAD", path), { bodiless: true });
      const full = await wire.ask(head("GET", path));
      const facts = ({ status, headers }) => ({ status, ...headers, date: "" });
      assert.deepEqual(facts(bare), facts(full), path);
    }
  });

  test("another method gets a 405 that names the allowed ones", async (site) => {
    const { admin, relay, metrics, probes } = await portsOf(site);
    for (const [ports, methods, allowed] of [
      [[admin, relay], ["PUT", "DELETE", "OPTIONS", "TRACE", "BREW"], "GET, HEAD, POST"],
      [[metrics, probes], ["POST", "PUT"], "GET, HEAD"],
    ]) {
      for (const port of ports) {
        const wire = await Wire.open(port);
        for (const method of methods) {
          const { status, headers } = await wire.ask(head(method, port.path));
          assert.deepEqual([status, headers.allow], [405, allowed], method);
        }
      }
    }
  });

  test("an unknown path under /api/ is a 404 in JSON", async (site) => {
    const wire = await Wire.open(site);
    for (const path of ["/api", "/api/", "/api/v0/absent?a=b", "/%61pi/a%0Ab%FF"]) {
      for (const method of ["GET", "POST", "DELETE"])
        await assertError(wire.ask(head(method, path)), 404, "not_found", /nothing at \/api/);
    }
  });

  test("the relay's own port takes its calls, and serves nothing else", async (site) => {
    const { relay } = await portsOf(site);
    const hook = await site.hook();
    assert.equal((await post(relay, "emit", '{"type":"a","payload":{"n": 1.0}}')).status, 200);
    assert.equal(payloadOf((await hook.received(1))[0]), '{"n": 1.0}');
    assert.equal((await post(relay, "emitBatch", { events: [EVENT] })).json.eventIds.length, 1);
    assert.ok((await post(relay, "acceptNonce", { scope: "a", nonce: "b" })).json.accepted);

    await assertError(post({ ...relay, key: "wrong" }, "emit", EVENT), 401, "unauthenticated");
    for (const rpc of ["getOwnKey", "claim", "/postern.internal.v1.FanOutService/FanOut"])
      await assertError(post(relay, rpc), 404, "unimplemented", /at this relay/);
    await assertError(post(relay, "/", "", {}, "GET"), 404, "not_found");
  });
}

// Each of these would disturb others that shared its ports.
function crowds() {
  test("no crowd of waiting clients keeps out a call or a probe", async (t) => {
    const site = await alone(t, { settings: LISTENERS, replicas: UNDELIVERED });
    const { metrics, probes } = await portsOf(site);
    const box = await inbox(site);
    const idle = await openMany(site, 1000);
    const polling = await openMany(site, 100);
    const poll = call(site, "claim", { endpointId: box.id, limit: 1, wait: "30s" });
    for (const wire of polling) await wire.send(poll);
    for (const [port, count, start] of [
      [site, 300, "GET /healthz HTTP/1.1\r\nx-slow: "],
      [site, 300, callHead({ key: "wrong" }, "emit", { "content-length": KIB })],
      [metrics, 50, "GET /metrics HTTP/1.1\r\nx-slow: "],
      [probes, 50, "GET /livez HTTP/1.1\r\nx-slow: "],
    ]) {
      for (const wire of await openMany(port, count)) await wire.send(start);
    }
    const [latest] = await openMany(probes, 1);
    await latest.send("GET /livez");

    for (const { origin, path } of [probes, metrics])
      assert.equal((await get(origin + path)).status, 200);
    assert.equal((await post(site, "emitBatch", { events: Array(100).fill(EVENT) })).status, 200);
    assert.equal(latest.closed, false, "they were to be answered while the crowd still waited");
    for (const wire of polling) assert.equal((await wire.next()).json.deliveries.length, 1);
    assert.equal((await idle[0].ask(HEALTH)).status, 200);
  });

  test("past a port's limits, the clients that have kept it waiting longest are closed", async (t) => {
    const site = await alone(t, { settings: LISTENERS, replicas: UNDELIVERED });
    const { probes } = await portsOf(site);
    const probe = head("GET", "/livez");
    const [active, ...older] = await openMany(probes, 100);
    await older.at(-1).ask(probe);
    await active.ask(probe);
    const newer = await openMany(probes, 60);
    await Promise.all(older.slice(0, 30).map((wire) => wire.ended()));
    for (const wire of [active, older.at(-1), ...newer])
      assert.equal((await wire.ask(probe)).status, 200);

    // Six of the largest bodies are all that it has room for.
    const stalled = await openMany(site, 6);
    const start = callHead(site, "emit", { "content-length": 8 * MIB, expect: "100-continue" });
    for (const wire of stalled) assert.equal((await wire.ask(start)).status, 100);
    assert.equal((await post(site, "emit", eventOf(MIB))).status, 200);
    await stalled[0].ended();
  });

  test("long polls leave room for others' bodies, however they were sent", async (t) => {
    const site = await alone(t, { replicas: UNDELIVERED });
    const box = await inbox(site, { types: ["none"] });
    const poll = JSON.stringify({ endpointId: box.id, wait: "30s" });
    for (const request of [
      call(site, "claim", gzipSync(poll), { "content-encoding": "gzip" }),
      call(site, "claim", poll.padEnd(8 * MIB)),
    ]) {
      const wires = await openMany(site, 6);
      for (const wire of wires) await wire.send(request);
      await post(site, "getOwnKey");
      const { status, bytes } = await post(site, "emit", eventOf(100 * KIB));
      assert.equal(status, 200, String(bytes));
    }
  });

  test("a trailer that is too large ends its own connection, and no other", async (t) => {
    const site = await alone(t, { replicas: { ...UNDELIVERED, relay: 0, dispatcher: 0 } });
    const [wire, bystander] = await openMany(site, 2);
    await post(site, "getOwnKey");
    await wire.send(callHead(site, "getOwnKey", CHUNKED) + chunk("{}".padEnd(20 * KIB)));
    // Each piece is within the limit on what is buffered, or else completes the trailer.
    for (const piece of [
      `0\r\nx-long: ${"a".repeat(30 * KIB)}`,
      `${"a".repeat(40 * KIB)}\r\n\r\n`,
    ]) {
      await post(site, "getOwnKey");
      await wire.send(piece);
    }
    await assertError(wire.next(), 400, "invalid_argument");
    assert.equal((await bystander.ask(HEALTH)).status, 200);
  });
}

function lives() {
  test("a TLS connection carries many requests, and one that never shakes hands is cut", async (t) => {
    const site = await alone(t, { replicas: { ...UNDELIVERED, admin: 0 } });
    const authority = await createAuthority(t);
    const { certFile: tls_cert, keyFile: tls_key } = await authority.issue();
    const relay = site.postern.add("relay", { relay_http_listen: ANY_PORT, tls_cert, tls_key });
    const port = { ...site, origin: (await relay.start()).gatewayUrl };
    assert.match(port.origin, /^https:/);
    const silent = await Wire.open(port);

    const wire = await Wire.open(port, { ca: readFileSync(authority.bundle) });
    assert.equal((await wire.ask(call(site, "emit", EVENT))).status, 200);
    await wire.send(Buffer.concat([MIB, 1, 1].map((size) => call(site, "emit", eventOf(size)))));
    const answers = [await wire.next(), await wire.next(), await wire.next()];
    assert.deepEqual(pluck(answers, "status"), [200, 200, 200]);

    await silent.ended();
    assert.equal((await wire.ask(HEALTH)).status, 200);
    assert.equal((await relay.stop()).code, 0);
    await wire.ended();
  });

  test("SIGTERM ends long polls and idle connections, and finishes the other calls", async (t) => {
    const site = await alone(t, { settings: { shutdown_grace: "2m" }, replicas: UNDELIVERED });
    const [admin] = site.postern.replicas.admin;
    const box = await inbox(site, { types: ["none"] });
    // JSON spells each of these in six bytes, which makes more than the sockets can hold.
    const payload = JSON.stringify("<".repeat(MIB - 2));
    const id = await site.emit({ payload });
    const session = await site.db.begin();
    await site.emit({ idempotency_key: "locked" }, session);

    const [idle, polling, reading, working, sending] = await openMany(site, 5);
    reading.socket.once("data", () => reading.socket.pause());
    await reading.send(call(site, "getEvent", { id }));
    await polling.send(call(site, "claim", { endpointId: box.id, wait: "30s" }));
    await working.send(call(site, "emit", { ...EVENT, idempotencyKey: "locked" }));
    const upload = call(site, "emit", eventOf(100 * KIB));
    await sending.send(upload.subarray(0, -1));
    await until(() => reading.unread.length > 0);
    await idle.ask(call(site, "getOwnKey"));

    const exit = admin.stop();
    await idle.ended();
    await assertError(polling.next(), 503, "unavailable", /stopping/);
    await assert.rejects(Wire.open(site), { code: "ECONNREFUSED" });

    await session.query("ROLLBACK");
    for (const { status, headers } of [await working.next(), await sending.ask("}")])
      assert.deepEqual([status, headers.connection], [200, "close"]);
    reading.socket.resume();
    assert.ok((await reading.next()).json.payload === payload);
    assert.equal((await exit).code, 0);
  });

  test("a client that stalls does not keep a relay from stopping cleanly", async (t) => {
    const settings = { relay_http_listen: ANY_PORT, shutdown_grace: "8s" };
    const site = await alone(t, { settings, replicas: { ...UNDELIVERED, admin: 0 } });
    const [relay] = site.postern.replicas.relay;
    const wire = await Wire.open({ ...site, origin: relay.gatewayUrl });
    await wire.ask(callHead(site, "emit", { "content-length": MIB, expect: "100-continue" }));
    assert.equal((await relay.stop()).code, 0);
    await wire.ended();
  });
}

// Those that wait out a time limit come first, and the rest run meanwhile.
describe("the HTTP server", { concurrency: 3 }, () => {
  sharing("on shared ports", { settings: LISTENERS }, (test) => {
    for (const declare of [timeLimits, syntax, content]) declare(test);
  });
  lives();
  crowds();
});
