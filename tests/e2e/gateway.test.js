import assert from "node:assert/strict";
import net from "node:net";

import { PUBLIC_METHODS, test, until } from "../harness/index.js";
import { allOf } from "./history-support.js";
import { assertError, post } from "./http-support.js";
import { inbox } from "./pull-support.js";
import { alone, payloadOf, range, sharing, statusOf, verify } from "./support.js";

const EVENT = { type: "a", payload: "{}" };
const PROTO = { "content-type": "application/proto" };

sharing("the gateway", { settings: { log_level: "debug" } }, (test) => {
  test("every public RPC gives the verdict that it gives over gRPC, with and without a key", async (site) => {
    for (const rpc of Object.keys(PUBLIC_METHODS)) {
      const { status, json } = await post(site, rpc);
      const verdict = status === 200 ? "OK" : json.code.toUpperCase();
      assert.equal(verdict, await statusOf(site.api[rpc]()), rpc);
      await assertError(post(site, rpc, {}, { authorization: "" }), 401, "unauthenticated");
    }
  });

  test("JSON in either spelling makes an endpoint and an event that arrives", async (site) => {
    const { receiver } = await site.hook(200, { types: ["none"] });
    const created = await post(site, "createEndpoint", {
      endpoint: {
        url: receiver.url,
        types: ["a"],
        all_tenants: true,
        policy: { retryDelays: ["1.5s"] },
      },
    });
    assert.deepEqual([created.json.allTenants, created.json.status], [true, "ACTIVE"]);
    assert.deepEqual(created.json.policy.retryDelays, ["1.500s"]);

    const payload = '{"é": 1.10, "😀":"\\u0000</script>"}';
    const type = { "content-type": "application/json; charset=utf-8" };
    const first = await post(site, "emit", { type: "a", payload, idempotency_key: "k" }, type);
    const again = await post(site, "emit", { type: "a", payload, idempotencyKey: "k" });
    const [request] = await receiver.received(1);
    const answer = { eventId: verify(created.json.secret, request).event_id };
    assert.deepEqual([first.json, again.json, payloadOf(request)], [answer, answer, payload]);
    assert.match(created.headers["cache-control"], /no-store/, "it holds a secret");
  });

  test("a payload can be the JSON itself, and its bytes are kept", async (site) => {
    const hook = await site.hook();
    const payloads = [
      '{ "b": 1.10,\n"é":"\\u00e9\\/\\ud800", "b": 12345678901234567890123 }',
      "[1e400 , -0]",
      "[".repeat(128) + "]".repeat(128),
      "1.0",
      "false",
    ];
    const events = payloads.map((payload) => `{"payload": ${payload} ,"type":"a"}`);
    for (const event of events) assert.equal((await post(site, "emit", event)).status, 200, event);
    assert.equal((await post(site, "emitBatch", `{"events":[${events}]}`)).status, 200);
    const requests = await hook.received(2 * payloads.length);
    assert.deepEqual(requests.map(payloadOf).sort(), [...payloads, ...payloads].sort());
  });

  test("a duration can have any unit", async (site) => {
    const create = (retryDelays) =>
      post(site, "createEndpoint", {
        endpoint: { kind: "PULL", types: ["a"], allTenants: true, policy: { retryDelays } },
      });
    const { json } = await create(["250ms", "90s", "5m", "1h", "1d"]);
    assert.deepEqual(json.policy.retryDelays, ["0.250s", "90s", "300s", "3600s", "86400s"]);

    // It may be refused for its digits, but must not be taken for another length.
    const noisy = await create([`${3 + 0.1 + 0.2}s`]);
    if (noisy.status === 200) assert.deepEqual(noisy.json.policy.retryDelays, ["3.300s"]);
    else await assertError(noisy, 400, "invalid_argument", /retryDelays\[0\]: must be a duration/);
  });

  test("an error names the field as the caller spelt it, and says what JSON it takes", async (site) => {
    for (const [rpc, body, message] of [
      ["emit", [], /^body: must be an object$/],
      ["emit", { ...EVENT, type: 7 }, /^type: must be a string$/],
      ["emit", { ...EVENT, deliverAt: "tomorrow" }, /^deliverAt: must be a time .*such as "/],
      ["emit", { ...EVENT, deliver_at: 0 }, /^deliver_at: must be a time/],
      ["emit", '{"tenant":"\\ud800"}', /^tenant: .*surrogate/],
      ["emitBatch", { events: [EVENT, { tenat: "a" }] }, /^events\[1\]\.tenat: .*no such field$/],
      ["listEvents", { pageSize: 1.5 }, /^pageSize: must be a whole number/],
      ["listEvents", { pageSize: 2 ** 31 }, /^pageSize: must be a whole number/],
      ["createKey", { key: { permissions: ["ALL"] } }, /^key\.permissions\[0\]: .*one of EMIT, /],
      ["createEndpoint", { endpoint: "a" }, /^endpoint: must be an object$/],
      ["createEndpoint", { endpoint: { allTenants: 1 } }, /^endpoint\.allTenants: .*true or false/],
      ["createEndpoint", { endpoint: { labels: { a: 1 } } }, /^endpoint\.labels\.a: .*a string$/],
      [
        "createEndpoint",
        { endpoint: { policy: { retryDelays: ["1s", 60] } } },
        /^endpoint\.policy\.retryDelays\[1\]: must be a duration .*"1h"/,
      ],
    ]) {
      await assertError(post(site, rpc, body), 400, "invalid_argument", message);
    }
  });

  test("Protobuf is answered with Protobuf, and its errors with JSON", async (site) => {
    const { requestSerialize, responseDeserialize } = PUBLIC_METHODS.emit;
    const { headers, bytes } = await post(site, "emit", requestSerialize(EVENT), PROTO);
    assert.equal(headers["content-type"], "application/proto");
    assert.equal((await site.api.getEvent({ id: responseDeserialize(bytes).event_id })).type, "a");
    assert.equal((await post(site, "getOwnKey", Buffer.of(), PROTO)).status, 200);
    await assertError(post(site, "emit", Buffer.of(0x0a, 0x7f), PROTO), 400, "invalid_argument");
  });

  test("a listener can long poll and acknowledge, and 40 that wait keep nobody out", async (site) => {
    const box = await inbox(site);
    const polls = range(40).map(() =>
      post(site, "claim", { endpointId: box.id, limit: 1, wait: "30s" }),
    );
    await site.roundTrip();
    assert.equal((await post(site, "emitBatch", { events: Array(40).fill(EVENT) })).status, 200);

    const leases = (await Promise.all(polls)).map(({ json }) => json.deliveries[0].lease);
    assert.equal((await post(site, "ack", { leases })).status, 200);
    await box.settled(40);
  });

  test("what a listener that has hung up would have got goes to the next, uncharged", async (site) => {
    const box = await inbox(site);
    const body = JSON.stringify({ endpointId: box.id, wait: "30s", leaseLength: "3600s" });
    const { hostname, port } = new URL(site.postern.replicas.admin[0].consoleUrl);
    const head = `POST ${PUBLIC_METHODS.claim.path} HTTP/1.1\r\nauthorization: Bearer ${site.key}`;
    const type = `content-type: application/json\r\ncontent-length: ${body.length}`;
    let answer = "";
    const socket = net.connect(port, hostname).on("data", (bytes) => (answer += bytes));
    await new Promise((resolve) => socket.write(`${head}\r\n${type}\r\n\r\n${body}`, resolve));
    await site.roundTrip();
    assert.equal(answer, "", "the request was to wait, not to be answered");
    socket.destroy();

    await site.emit();
    assert.equal((await box.take(1))[0].attempt, 1);
  });

  test("what would take far more memory than its size is refused unparsed", async (site) => {
    for (const mask of [
      '"updateMask":"a(b)"',
      '"\\u0075pdate_mask":"a\\u0028b)","updateMask":""',
    ]) {
      await assertError(
        post(site, "updateEndpoint", `{${mask}}`),
        400,
        "invalid_argument",
        /between commas/,
      );
    }
    const { token } = await site.api.createPortalLink({ tenant: "acme" });
    const padded = "{}".padEnd(512 * 1024 + 1);
    await assertError(
      post({ ...site, key: token }, "getOwnKey", padded),
      413,
      "resource_exhausted",
    );
    assert.equal((await post(site, "getOwnKey", "", {}, "PUT")).status, 405);
    await assertError(post(site, "/a%0Ab"), 404, "unimplemented");
  });

  test("Connect-Timeout-Ms ends a call", async (site) => {
    const request = { endpointId: (await inbox(site)).id, wait: "30s" };
    const within = (ms) => post(site, "claim", request, { "connect-timeout-ms": ms });
    const { status, json } = await within("100");
    // The dispatcher may end its wait just ahead of the deadline.
    assert.ok(status === 200 ? !json.deliveries?.length : json.code === "deadline_exceeded");
    const session = await site.db.connect();
    await session.query("BEGIN");
    await site.emit({ idempotency_key: "locked" }, session);
    const blocked = post(
      site,
      "emit",
      { ...EVENT, idempotencyKey: "locked" },
      { "connect-timeout-ms": "100" },
    );
    await assertError(blocked, 504, "deadline_exceeded");
    await session.query("ROLLBACK");
    for (const bad of ["soon", "-1"])
      await assertError(within(bad), 400, "invalid_argument", /timeout/i);
  });

  test("a refusal has Connect's code and status, and the service's own words", async (site) => {
    const { secret } = await site.api.createKey({ key: { permissions: ["EMIT"], tenant: "acme" } });
    const tenant = { ...site, key: secret };
    await post(site, "emit", { ...EVENT, idempotencyKey: "k" });
    const clash = { ...EVENT, type: "b", idempotencyKey: "k" };
    await assertError(post(site, "emit", clash), 409, "already_exists", /idempotency_key/);
    await assertError(
      post(site, "emit", { ...EVENT, type: "é" }),
      400,
      "invalid_argument",
      /^type: /,
    );
    await assertError(post(site, "discardUnsent", { all: true }), 400, "failed_precondition");
    await assertError(post(site, "getEndpoint", { id: `ep_${"1".repeat(16)}` }), 404, "not_found");
    await assertError(post(tenant, "listEndpoints"), 403, "permission_denied", /READ/);
    await assertError(
      post(tenant, "emit", { ...EVENT, tenant: "other" }),
      403,
      "permission_denied",
    );
    for (const authorization of [site.key, "Bearer é", `Basic ${site.key}`]) {
      await assertError(post(site, "emit", EVENT, { authorization }), 401, "unauthenticated");
    }
    for (const { log } of site.postern.services) assert.ok(!log.includes(site.key));
  });

  test("a body that is not the request is refused, and stores nothing", async (site) => {
    for (const [body, cause] of [
      ["{oops"],
      ["[]"],
      [`${JSON.stringify(EVENT)} {}`],
      [`{"redact":${"[".repeat(100_000)}`],
      [Buffer.from('{"type":"a","payload":"1","tenant":"é"}', "latin1")],
      [{ ...EVENT, tenat: "acme" }, /tenat/],
      [{ ...EVENT, payload: "{oops" }, /^payload: /],
      [`{"type":"a","payload":${"[".repeat(129)}${"]".repeat(129)}}`, /^payload: .*128 levels/],
    ]) {
      await assertError(post(site, "emit", body), 400, "invalid_argument", cause);
    }
    for (const type of [
      "",
      "text/plain",
      "application/x-www-form-urlencoded",
      "application/grpc",
    ]) {
      assert.equal((await post(site, "emit", EVENT, { "content-type": type })).status, 415, type);
    }
    assert.deepEqual((await site.api.listEvents()).events, []);
  });

  test("a request can be as large as over gRPC, and no larger", async (site) => {
    const large = { type: "a", payload: "1".repeat(2 ** 20) };
    const { json } = await post(site, "emitBatch", { events: Array(7).fill(large) });
    assert.equal(
      (await post(site, "getEvent", { id: json.eventIds[6] })).json.payload.length,
      2 ** 20,
    );

    const padded = JSON.stringify(EVENT) + " ".repeat(8 * 2 ** 20);
    for (const headers of [{}, { "transfer-encoding": "chunked" }]) {
      // The server may hang up while the body is still being written.
      const { status, code } = await post(site, "emit", padded, headers).catch((error) => error);
      assert.match(String(status ?? code), /^(413|429|EPIPE|ECONNRESET)$/);
    }
    assert.equal((await allOf(site.api.listEvents)).length, 7);
  });

  test("it forwards nothing but the public API, and to no other origin's page", async (site) => {
    const sender = { ...site, key: site.postern.settings.sender_token };
    for (const path of [
      "/postern.internal.v1.LeaseService/Lease",
      "/postern.internal.v1.FanOutService/FanOut",
      "/postern.v1.EventService/../postern.internal.v1.LeaseService/Lease",
      "/grpc.health.v1.Health/Check",
      "/postern.v1.EventService/Absent",
    ]) {
      assert.equal((await post(sender, path)).status, 404, path);
    }
    const origin = { origin: "https://elsewhere.example", "access-control-request-method": "POST" };
    for (const method of ["OPTIONS", "GET", "POST"]) {
      const { status, headers } = await post(
        site,
        "getOwnKey",
        method === "POST" ? {} : "",
        origin,
        method,
      );
      assert.equal(status === 200, method === "POST");
      assert.ok(!Object.keys(headers).some((name) => name.startsWith("access-control-")));
    }
  });
});

test("a service that is down is unavailable through the gateway, until it is back", async (t) => {
  const site = await alone(t, { replicas: { sender: 0, sweeper: 0 } });
  const [relay] = site.postern.replicas.relay;
  await relay.kill();
  await assertError(post(site, "emit", EVENT), 503, "unavailable", /relay/);
  assert.equal((await post(site, "listEvents")).status, 200);

  await relay.start();
  await until(async () => (await post(site, "emit", EVENT)).status === 200);
});
