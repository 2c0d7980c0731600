import assert from "node:assert/strict";

import grpc from "@grpc/grpc-js";

import { connect, gate, get, HANG, prepare, RESET, scrape, test, until } from "../harness/index.js";
import { hideDeadLetters, holdUpRelays, poison } from "../harness/storage/index.js";
import { alone, inTurn, invalid, range, refused, Site } from "./support.js";

const WATCHED = { metrics_listen: "127.0.0.1:0", probe_listen: "127.0.0.1:0" };
const watched = (t, settings) => alone(t, { settings: { ...WATCHED, ...settings } });

// Waits until a service's samples include these.
async function assertSamples(service, expected) {
  let actual;
  const agree = async () => {
    const all = await scrape(service);
    actual = Object.fromEntries(Object.keys(expected).map((name) => [name, all[name]]));
    return Object.keys(expected).every((name) => actual[name] === expected[name]);
  };
  await until(agree).catch(() => assert.deepEqual(actual, expected));
}

// What gRPC's health service and the HTTP probes say.
async function vitals(t, service) {
  const { check } = connect(t, service.address);
  const probes = await service.origin("probes");
  const ask = async (name, path) =>
    `${(await check({ service: name })).status} ${(await get(probes + path)).status}`;
  return { live: await ask("liveness", "/livez"), ready: await ask("", "/readyz") };
}
const [YES, NO] = ["SERVING 200", "NOT_SERVING 503"];

test("metrics count each outcome once, and time it", async (t) => {
  const site = await watched(t, { event_max_attempts: 2 });
  const [[relay], [dispatcher], [sender], [admin]] = ["relay", "dispatcher", "sender", "admin"].map(
    (role) => site.postern.replicas[role],
  );
  await assertSamples(dispatcher, { 'postern_attempts_total{outcome="failed"}': 0 });

  const last = gate();
  const hook = await site.hook(inTurn(RESET, 302, 404, 500, last), { types: ["good", "poison"] });
  await site.hook(500, { types: ["doomed"], policy: { max_attempts: 1 } });
  await poison(site);
  for (const type of ["good", "poison", "doomed"]) await site.api.emit({ type, payload: "{}" });
  await invalid(site.api.emit({ type: "good", payload: "{" }));
  await refused(site.postern.client("nonsense").listEndpoints(), "UNAUTHENTICATED");
  await hook.received(5);
  await assertSamples(sender, { postern_sender_requests_in_flight: 1 });
  last.open(200);

  await assertSamples(relay, {
    'postern_relay_events_total{outcome="failed"}': 1,
    'postern_relay_events_total{outcome="dead_lettered"}': 1,
    // Two more are internal events, about the dead letter and the exhausted delivery.
    'postern_relay_events_total{outcome="relayed"}': 4,
    'postern_rpc_duration_seconds_count{code="OK",method="Emit"}': 3,
    'postern_rpc_duration_seconds_count{code="INVALID_ARGUMENT",method="Emit"}': 1,
  });
  await assertSamples(sender, {
    'postern_sender_requests_total{outcome="2xx"}': 1,
    'postern_sender_requests_total{outcome="3xx"}': 1,
    'postern_sender_requests_total{outcome="4xx"}': 1,
    'postern_sender_requests_total{outcome="5xx"}': 2,
    'postern_sender_requests_total{outcome="unanswered"}': 1,
    postern_sender_request_duration_seconds_count: 6,
    postern_sender_requests_in_flight: 0,
  });
  await assertSamples(dispatcher, {
    'postern_attempts_total{outcome="delivered"}': 1,
    'postern_attempts_total{outcome="failed"}': 5,
    'postern_deliveries_exhausted_total{reason="out_of_attempts"}': 1,
    postern_delivery_latency_seconds_count: 1,
    // Four backoffs came before it.
    'postern_delivery_latency_seconds_bucket{le="0.25"}': 0,
  });
  await assertSamples(admin, {
    'postern_rpc_duration_seconds_count{code="UNAUTHENTICATED",method="ListEndpoints"}': 1,
  });
});

test("every service has metrics, and nothing that users choose becomes a label", async (t) => {
  const site = await watched(t);
  const hooks = await Promise.all(range(5).map((n) => site.hook(200, { tenant: `chosen-${n}` })));
  await site.emitMany(5, (n) => ({ tenant: `chosen-${n}`, type: `chosen.${n}` }));
  for (const hook of hooks) await hook.settled(1);

  for (const service of site.postern.services) {
    const channel = new grpc.Client(service.address, grpc.credentials.createInsecure(), {
      "grpc.enable_http_proxy": 0,
    });
    t.after(() => channel.close());
    const same = (bytes) => bytes;
    const error = await new Promise((resolve) =>
      channel.makeUnaryRequest("/postern.v1.KeyService/chosen", same, same, Buffer.of(), resolve),
    );
    assert.equal(error.code, grpc.status.UNIMPLEMENTED);

    const { type, body } = await get(`${await service.origin("metrics")}/metrics`);
    assert.match(type, /^text\/plain; version=0\.0\.4/);
    assert.match(body, new RegExp(`^postern_build_info{service="${service.role}",.*} 1$`, "m"));
    assert.match(body, /^postern_ready 1$/m);
    assert.doesNotMatch(body, new RegExp(`chosen|${hooks[0].id}`));
    assert.equal((await get(`${await service.origin("probes")}/metrics`)).status, 404);
  }
});

test("liveness fails while a loop is stalled, and recovers with it", async (t) => {
  const site = await watched(t, { stalled_after: "2s", database_timeout: "10m" });
  const [relay] = site.postern.replicas.relay;
  const blocker = await holdUpRelays(site);

  await assertSamples(relay, { 'postern_loop_stalled{loop="relay"}': 1 });
  await until(async () => (await vitals(t, relay)).live === NO);
  await relay.logged(/critical relay: relay: stalled/);

  await blocker.query("ROLLBACK");
  await until(async () => (await vitals(t, relay)).live === YES);
  await assertSamples(relay, { 'postern_loop_stalled{loop="relay"}': 0 });
});

test("a loop that fails is counted, and is not taken for a stalled one", async (t) => {
  const { postern } = await watched(t, { stalled_after: "5s" });
  const [sender] = postern.replicas.sender;
  await postern.replicas.dispatcher[0].kill();
  // By the eighth failure it has been retrying for longer than `stalled_after`.
  await until(async () => (await scrape(sender))['postern_loop_failures_total{loop="lease"}'] > 8);
  assert.deepEqual(await vitals(t, sender), { live: YES, ready: YES });
});

test("a service is ready from the migration until SIGTERM, and live throughout", async (t) => {
  const postern = await prepare(t, { settings: WATCHED });
  const waiting = [];
  for (const role of ["dispatcher", "admin", "relay", "sweeper"]) {
    waiting.push(await postern.add(role).launch());
    assert.deepEqual(await vitals(t, waiting.at(-1)), { live: YES, ready: NO });
    await assertSamples(waiting.at(-1), { postern_ready: 0 });
  }
  await postern.cli(["migrate"]);
  for (const service of waiting) {
    assert.deepEqual(await vitals(t, await service.ready()), { live: YES, ready: YES });
  }

  const sender = await postern.add("sender", { shutdown_grace: "10m" }).start();
  const site = new Site(t, postern, "default", await postern.bootstrap());
  const answer = gate();
  const hook = await site.hook(() => answer, { policy: { request_timeout: { seconds: 50 } } });
  await site.emit();
  await hook.received(1);
  const exit = sender.stop();
  await until(async () => (await vitals(t, sender)).ready === NO);
  assert.equal((await vitals(t, sender)).live, YES);

  answer.open(200);
  assert.equal((await exit).code, 0);
  assert.equal((await hook.settled(1))[0].attempt_count, 1);
});

test("a sender is not ready until a dispatcher has accepted its token", async (t) => {
  const { postern } = await watched(t);
  const sender = await postern
    .add("sender", { sender_token: "another-installations-token" })
    .launch();
  await sender.logged(/not ready: dispatcher: /);
  assert.deepEqual(await vitals(t, sender), { live: YES, ready: NO });
  assert.equal((await sender.stop()).code, 0);

  const [dispatcher] = postern.replicas.dispatcher;
  await dispatcher.kill();
  await sender.launch({ sender_token: postern.settings.sender_token });
  await sender.logged(/not ready: dispatcher: /);
  await dispatcher.start();
  assert.deepEqual(await vitals(t, await sender.ready()), { live: YES, ready: YES });
});

test("the survey's timestamp stands still while the survey fails", async (t) => {
  const { postern } = await watched(t);
  const read = async (name) => (await scrape(postern.replicas.sweeper[0]))[name];
  const surveyed = () => read("postern_survey_timestamp_seconds");
  const failed = (times) =>
    until(async () => (await read('postern_loop_failures_total{loop="gauges"}')) >= times);
  await until(surveyed);

  const restore = await hideDeadLetters(postern);
  await failed(1);
  const last = await surveyed();
  // The retries take longer than the timestamp's unit of a second.
  await failed(7);
  assert.equal(await surveyed(), last);

  await restore();
  await until(async () => (await surveyed()) > last);
});

test("gauges are refreshed however seldom the sweeper sweeps", async (t) => {
  const { postern } = await watched(t, { sweep_interval: "1h" });
  const surveyed = async () =>
    (await scrape(postern.replicas.sweeper[0])).postern_survey_timestamp_seconds;
  const first = await until(surveyed);
  await until(async () => (await surveyed()) > first);
});

test("a listener that cannot bind stops start-up by name", async (t) => {
  const { postern } = await alone(t);
  const taken = postern.replicas.relay[0].address;
  for (const name of ["listen", "http_listen", "metrics_listen", "probe_listen"]) {
    const stderr = await postern.add("admin", { [name]: taken }).refusal();
    assert.match(stderr, new RegExp(`critical admin: ${name}: cannot bind`));
  }
});

test("a traceparent reaches the receiver on every attempt", async (t) => {
  const site = await alone(t);
  const traceparent = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01";
  const hook = await site.hook(inTurn(500));
  await site.emit({ traceparent });
  await hook.received(2);
  await site.emit();
  assert.deepEqual(
    (await hook.received(3)).map(({ headers }) => headers.traceparent),
    [traceparent, traceparent, undefined],
  );
});

for (const log_format of ["text", "json"]) {
  test(`${log_format} logs carry ids, and no payload or secret even at debug`, async (t) => {
    const site = await alone(t, {
      settings: { log_format, log_level: "debug", event_max_attempts: 1, request_timeout: "1s" },
    });
    const { postern, api } = site;
    const payload = '{"card":"private-payload"}';
    const hook = await site.hook(inTurn({ status: 500, body: "private-response" }, RESET, HANG), {
      headers: { "x-token": "private-header" },
    });
    await hook.update({ url: `${hook.receiver.url}/private-path?token=private-query` });
    await poison(site, 'a "quoted" fault');
    const dead = await site.emit({ type: "poison", payload });
    await site.emit({ payload, idempotency_key: "private-key" });
    await invalid(api.emit({ type: "a", payload: payload.slice(0, -1) }));
    await refused(postern.client("private-credential").listKeys(), "UNAUTHENTICATED");
    // Its `type` is not UTF-8, which Protobuf logs.
    await assert.rejects(api.emit(Buffer.from("\n\x09private-\xff", "latin1")));
    const { id } = (await hook.settled(1))[0];
    await postern.replicas.sender[0].logged(new RegExp(`${id} answered 200`));
    await postern.replicas.relay[0].logged(new RegExp(`${dead} is dead-lettered.*quoted`));
    await postern.replicas.relay[0].logged(/protobuf: /);

    const { master_key, relay_token, sender_token, database_url } = postern.settings;
    const secrets = [master_key, relay_token, sender_token, database_url, site.key, hook.secret];
    for (const service of postern.services) {
      await service.stop();
      for (const secret of ["private-", ...secrets])
        assert.ok(!service.log.includes(secret), secret);
      for (const line of service.log.trimEnd().split("\n")) {
        const [, time, level, name] =
          log_format === "json"
            ? [line, ...Object.values(JSON.parse(line))]
            : line.match(/^(\S+) (\w+) (\w+): ./);
        assert.equal(new Date(time).toISOString(), time);
        assert.match(level, /^(debug|info|warning|error|critical)$/);
        assert.equal(name, service.role);
      }
    }
  });
}
