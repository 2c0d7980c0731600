import assert from "node:assert/strict";

import { duration, gate, HANG, millis, until } from "../harness/index.js";
import {
  assertBetween,
  HOUR,
  inTurn,
  pluck,
  range,
  sharing,
  Site,
  TWO_OF_EACH,
  verify,
} from "./support.js";

const isOpen = (health) => health.circuit_opened_at;
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
const INTERNAL_EVENTS = { types: ["postern.*"] };

sharing("health", { replicas: TWO_OF_EACH }, (test) => {
  test("five failures open the breaker for 300 s, which holds deliveries uncharged until a reset", async (site) => {
    const hook = await site.hook(500);
    await site.emit();
    const health = await hook.becomes(isOpen);
    assert.equal(health.consecutive_failures, 5);
    assert.match(health.last_error, /500/);
    assertBetween(
      millis(health.circuit_closes_at) - millis(health.circuit_opened_at),
      299_999,
      300_001,
    );

    await site.emitMany(3);
    await hook.written(4);
    await site.roundTrip();
    const held = await hook.deliveries();
    assert.equal(hook.requests.length, 5);
    assert.deepEqual(pluck(held, "attempt_count"), [5, 0, 0, 0]);
    for (const { state, next_attempt_at } of held) {
      assert.deepEqual([state, next_attempt_at], ["FAILED", health.circuit_closes_at]);
    }
    assert.equal((await site.api.getEndpoint({ id: hook.id })).status, "ACTIVE");

    hook.receiver.answer = 200;
    const reset = await site.api.resetEndpointHealth({ id: hook.id });
    assert.deepEqual([reset.consecutive_failures, reset.circuit_opened_at], [0, null]);
    assert.deepEqual(pluck(await hook.settled(4), "attempt_count"), [6, 1, 1, 1]);
  });

  test("a success ends a run of failures", async (site) => {
    const hook = await site.hook(({ number }) => (number % 5 === 0 ? 200 : 500));
    for (const count of [1, 2]) {
      await site.emit();
      await hook.settled(count);
    }
    const health = await hook.health();
    assert.deepEqual(
      [health.consecutive_failures, health.failing_since, health.circuit_opened_at],
      [0, null, null],
    );
    assert.ok(millis(health.last_success_at) >= hook.requests[0].at);
  });

  test("one probe goes out across all replicas: failure reopens, success closes", async (site) => {
    const operator = await site.hook(200, INTERNAL_EVENTS);
    const probes = [gate(), gate()];
    const policy = { breaker_threshold: 1, breaker_cooldown: duration(500) };
    const hook = await site.hook(inTurn(500, ...probes), { tenant: "acme", policy });
    await site.emit({ tenant: "acme" });
    let opened = await hook.becomes(isOpen);
    await site.emitMany(20, { tenant: "acme" });
    await hook.written(21);

    await hook.received(2);
    await site.roundTrip();
    assert.equal(hook.requests.length, 2);
    assert.ok(hook.requests[1].at >= hook.requests[0].at + 499);
    const failedAt = Date.now();
    probes[0].open(500);
    opened = await hook.becomes(
      (health) => millis(health.circuit_opened_at) > millis(opened.circuit_opened_at),
    );
    assert.equal(opened.consecutive_failures, 2);

    await hook.received(3);
    await site.roundTrip();
    assert.equal(hook.requests.length, 3);
    assert.ok(hook.requests[2].at >= failedAt + 499);
    probes[1].open(200);
    assert.equal(sum(pluck(await hook.settled(21), "attempt_count")), 23);
    assert.equal((await hook.health()).circuit_opened_at, null);

    await operator.settled(2);
    const told = (await operator.deliveries()).map(({ type }) => type);
    assert.deepEqual(told, ["postern.endpoint.breaker_opened", "postern.endpoint.breaker_closed"]);
    for (const request of operator.requests) {
      const { tenant, data } = verify(operator.secret, request);
      assert.deepEqual([tenant, data.endpoint_id, data.tenant], [null, hook.id, "acme"]);
    }
  });

  test("a breaker that is turned off lets go of its deliveries", async (site) => {
    const hook = await site.hook(inTurn(500), { policy: { breaker_threshold: 1 } });
    await site.emit();
    await hook.becomes(isOpen);
    await hook.update({ policy: { breaker_threshold: 0 } });
    assert.equal((await hook.settled(1))[0].state, "DELIVERED");
  });

  test("429 does not count towards the breaker", async (site) => {
    const hook = await site.hook(429, { policy: { breaker_threshold: 1, max_attempts: 3 } });
    await site.emit();
    assert.equal((await hook.settled(1))[0].attempt_count, 3);
    const health = await hook.health();
    assert.deepEqual([health.consecutive_failures, health.circuit_opened_at], [0, null]);
  });

  for (const status of [429, 502, 504]) {
    test(`${status} slows an endpoint down`, async (site) => {
      const policy = { max_in_flight: 16, breaker_threshold: 0, retry_delays: [duration(HOUR)] };
      const hook = await site.hook(200, { policy });
      await site.emitMany(20);
      await hook.settled(20);

      const answer = gate();
      hook.receiver.answer = answer;
      await site.emitMany(16);
      await until(() => hook.receiver.open === 16);
      answer.open(status);
      await hook.attempted(36);

      hook.receiver.answer = HANG;
      await site.emitMany(16);
      await hook.received(37);
      await site.roundTrip();
      assertBetween(hook.receiver.open, 1, 8);
    });
  }

  test("410 marks an endpoint gone, which only a reset of its health undoes", async (site) => {
    const operator = await site.hook(200, INTERNAL_EVENTS);
    const hook = await site.hook(inTurn(410));
    await site.emit();
    await hook.becomes((health) => health.gone);
    await site.emit();
    await hook.written(2);
    await hook.pause();
    const resumed = await hook.resume();
    assert.deepEqual([resumed.status, resumed.health.gone], ["ACTIVE", true]);
    await site.roundTrip();
    assert.equal(hook.requests.length, 1);

    await hook.pause();
    assert.equal((await site.api.resetEndpointHealth({ id: hook.id })).gone, false);
    assert.equal((await site.api.getEndpoint({ id: hook.id })).status, "PAUSED");
    await hook.resume();
    assert.deepEqual(pluck(await hook.settled(2), "state"), ["DELIVERED", "DELIVERED"]);
    const [{ json }] = await operator.received(1);
    assert.deepEqual([json.type, json.data.endpoint_id], ["postern.endpoint.gone", hook.id]);
  });

  for (const status of [500, 410]) {
    test(`after give_up_after of ${status}, deliveries of that age are exhausted`, async (site) => {
      const policy = { give_up_after: duration(1000), breaker_threshold: 1 };
      const hook = await site.hook(status, { policy });
      for (const count of [1, 2]) {
        await site.emit();
        const delivery = (await hook.settled(count)).at(-1);
        assert.equal(delivery.exhausted_reason, "GAVE_UP");
        assert.ok(millis(delivery.settled_at) - millis(delivery.created_at) >= 999);
      }
      assert.equal(hook.requests.length, 1);
    });
  }

  test("give_up_after spares an endpoint that is paused, or has it turned off", async (site) => {
    const policy = (ms) => ({ give_up_after: duration(ms), breaker_threshold: 1 });
    const answer = gate();
    const paused = await site.hook(answer, { policy: policy(100) });
    const patient = await site.hook(500, { policy: policy(0) });
    const control = await site.hook(answer, { policy: policy(1000) });
    await site.emit();
    await paused.received(1);
    await paused.pause();
    answer.open(500);
    await control.settled(1);
    for (const hook of [paused, patient])
      assert.equal((await hook.attempted(1))[0].state, "FAILED");
  });

  test("an exhausted delivery is announced, only to those who asked in that environment", async (site) => {
    const operator = await site.hook(200, { types: ["postern.delivery.exhausted"] });
    const stranger = await (await Site.create(site.t, site.postern)).hook(200, INTERNAL_EVENTS);
    const wildcard = await site.hook();
    const hook = await site.hook(500, { tenant: "acme", policy: { max_attempts: 1 } });
    const event_id = await site.emit({ tenant: "acme" });

    const [{ id }] = await hook.settled(1);
    const [{ json }] = await operator.received(1);
    const { reason, ...subject } = json.data;
    assert.deepEqual(subject, { delivery_id: id, event_id, endpoint_id: hook.id, tenant: "acme" });
    assert.match(reason, /^out_of_attempts$/i);
    assert.deepEqual(await stranger.deliveries(), []);
    for (const other of [wildcard, hook]) assert.equal((await other.deliveries()).length, 1);
  });

  test("internal events do not feed on themselves", async (site) => {
    const policy = { max_attempts: 1, breaker_threshold: 0 };
    const operators = await Promise.all(
      range(2).map(() => site.hook(500, { ...INTERNAL_EVENTS, policy })),
    );
    await site.hook(500, { policy });
    await site.emit();
    for (const operator of operators) await operator.settled(1);
    await site.roundTrip();
    for (const operator of operators) assert.equal((await operator.deliveries()).length, 1);
  });
});
