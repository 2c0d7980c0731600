// What keeps an endpoint from being sent to, and how calls tell of it.

import assert from "node:assert/strict";

import { duration, millis, test } from "../harness/index.js";
import { ageDeliveries } from "../harness/storage/index.js";
import { inbox } from "./pull-support.js";
import {
  ago,
  alone,
  assertBetween,
  HOUR,
  MINUTE,
  pluck,
  refused,
  sharing,
  tablesHolding,
} from "./support.js";

const SLOW_RETRIES = { retry_first_delay: duration(HOUR), retry_max_delay: duration(HOUR) };
const BRITTLE = { ...SLOW_RETRIES, breaker_threshold: 1, breaker_cooldown: duration(HOUR) };

const asksFor = (status, wait) => ({ status, headers: { "retry-after": wait } });

// Each gives the receiver's second answer, what else it takes, and whether time will end it.
const BLOCKERS = {
  PAUSED: { answer: 200, block: (hook) => hook.pause() },
  HELD: { answer: 200, block: ({ site }) => site.api.createHold({ scope: "ENVIRONMENT" }) },
  GONE: { answer: 410 },
  BREAKER_OPEN: { answer: 500, ends: true },
  RESTING: { answer: asksFor(429, "3600"), ends: true },
};

sharing("blockers", {}, (test) => {
  for (const [cause, { answer, block, ends }] of Object.entries(BLOCKERS)) {
    test(`test, retry, replay and backfill succeed and name ${cause}`, async (site) => {
      const { api } = site;
      const since = ago(HOUR);
      await api.emit({ type: "missed", payload: "{}" });
      await site.roundTrip();
      const hook = await site.hook(({ number }) => (number <= 2 ? 200 : answer), {
        policy: BRITTLE,
      });
      await site.emitMany(2);
      const [delivered] = await hook.settled(2);
      await site.emit();
      await hook.attempted(3);
      await block?.(hook);

      const endpoint_id = hook.id;
      const tested = await api.sendTestEvent({ endpoint_id });
      const retried = await api.retryDelivery({ id: delivered.id });
      const replayed = await api.replayDeliveries({ endpoint_id, states: ["DELIVERED"] });
      const backfilled = await api.backfillEndpoint({ endpoint_id, since });
      const read = await api.getDelivery({ id: tested.id });
      for (const { blocker } of [tested, retried, replayed, backfilled, read]) {
        assert.equal(blocker.cause, cause);
        if (ends) assertBetween(millis(blocker.until) - Date.now(), 50 * MINUTE, HOUR);
        else assert.ok(!blocker.until);
      }
      assert.ok(replayed.replayed > 0);
      assert.equal(replayed.blocked, replayed.replayed);
      await site.roundTrip();
      assert.equal(hook.requests.length, 3);
    });
  }

  test("the CLI's replay tells of a blocker, and a free endpoint has none", async (site) => {
    const hook = await site.hook(200);
    assert.ok(!(await site.api.sendTestEvent({ endpoint_id: hook.id })).blocker);
    await hook.settled(1);
    await hook.pause();
    const { stdout } = await site.run(["deliveries", "replay", "--state", "delivered"]);
    assert.match(stdout, /blocked +1\n[^]*PAUSED/i);
  });

  for (const status of [429, 503]) {
    test(`Retry-After with ${status} rests the whole endpoint, up to the cap`, async (site) => {
      const hook = await site.hook(asksFor(status, "86400"), { policy: SLOW_RETRIES });
      await site.emit();
      await hook.attempted(1);
      const id = await site.emit();
      await hook.written(2);
      const [verdict] = (await site.api.explainEvent({ id })).verdicts;
      assert.match(verdict.detail, /rests until/);
      assertBetween(millis(verdict.time) - Date.now(), 50 * MINUTE, HOUR);
      await site.roundTrip();
      assert.equal(hook.requests.length, 1);

      await site.api.resetEndpointHealth({ id: hook.id });
      await hook.received(2);
    });
  }

  test("Retry-After with another status delays only its own delivery", async (site) => {
    const hook = await site.hook(asksFor(500, "3600"), { policy: SLOW_RETRIES });
    await site.emit();
    await hook.attempted(1);
    await site.emit();
    await hook.attempted(2);
  });

  for (const cause of ["GONE", "BREAKER_OPEN", "RESTING"]) {
    test(`a new URL is tried at once, though the old one was ${cause}`, async (site) => {
      const { answer } = BLOCKERS[cause];
      const hook = await site.hook(({ path }) => (path === "/new" ? 200 : answer), {
        policy: BRITTLE,
      });
      await site.emit();
      await hook.attempted(1);
      const { id } = await site.api.sendTestEvent({ endpoint_id: hook.id });

      await hook.update({ url: hook.endpoint.url, description: "the same URL" });
      assert.equal((await site.api.getDelivery({ id })).blocker.cause, cause);
      await hook.update({ url: new URL("/new", hook.endpoint.url).href });
      assert.deepEqual(pluck(await hook.settled(2), "state"), ["DELIVERED", "DELIVERED"]);
    });
  }

  test("a late 410 from the old URL does not stop the new one", async (site) => {
    let answer;
    const late = () => new Promise((resolve) => (answer = resolve));
    const hook = await site.hook(({ path }) => (path === "/new" ? 200 : late()));
    await site.emit();
    await hook.received(1);
    await hook.update({ url: new URL("/new", hook.endpoint.url).href });
    answer(410);
    assert.deepEqual(pluck(await hook.settled(1), "state"), ["DELIVERED"]);
  });
});

test("max_delivery_age ends what a customer's pause holds, and blanks its secrets", async (t) => {
  const site = await alone(t, { settings: { max_delivery_age: "1h" }, replicas: { sweeper: 0 } });
  const [hook, own] = [await site.hook(200, { tenant: "a" }), await inbox(site, { tenant: "b" })];
  await site.emit({ tenant: "a" });
  const [early] = await hook.settled(1);
  await hook.pause();
  await site.emit({ tenant: "a", payload: '{"code":"s3cr3t-c0de"}', redact: ["/code"] });
  await site.emit({ tenant: "b" });
  await Promise.all([hook.written(2), own.written(1)]);
  await ageDeliveries(site, "2 hours");

  // A replay is young and comes first in the queue, and must not shelter what is behind it.
  await site.api.retryDelivery({ id: early.id });
  await site.emit({ tenant: "a" });
  await hook.written(3);
  await site.api.runChore({ name: "give_up" });
  const ended = (await hook.deliveries()).filter((delivery) => delivery.settled_at);
  assert.deepEqual(
    ended.map((delivery) => [delivery.sequence, delivery.exhausted_reason]),
    [[2, "TOO_OLD"]],
  );
  assert.deepEqual(await tablesHolding(site.postern, "s3cr3t-c0de"), []);
  assert.deepEqual(pluck(await own.deliveries(), "state"), ["PENDING"]);
});

test("past max_delivery_age, only an operator sends an event with secrets again", async (t) => {
  const site = await alone(t, { settings: { max_delivery_age: "1ms", chore_give_up: false } });
  const tenant = "a";
  const [hook, paused] = [await site.hook(200, { tenant }), await site.hook(200, { tenant })];
  await paused.pause();
  await site.emit({ tenant, payload: '{"code":1}', redact: ["/code"] });
  const [{ id }] = await hook.settled(1);
  const own = await site.clientWith(["READ", "MANAGE_ENDPOINTS"], tenant);
  await refused(own.retryDelivery({ id }), "FAILED_PRECONDITION", /expired/);
  await site.api.retryDelivery({ id });
  await hook.received(2);
});
