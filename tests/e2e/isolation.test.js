import assert from "node:assert/strict";

import { duration, HANG, millis, test, until } from "../harness/index.js";
import {
  ageDeliveries,
  ageFailures,
  holdEndpointLock,
  watchSetbacks,
} from "../harness/storage/index.js";
import { alone, DAY, HOUR, pluck, range, sharing } from "./support.js";

sharing("one party's trouble", {}, (test) => {
  test("payloads that a receiver always rejects do not keep its breaker open", async (site) => {
    const hook = await site.hook(({ json }) => (json.data.good ? 200 : 500), {
      policy: {
        breaker_cooldown: duration(300),
        retry_first_delay: duration(1),
        retry_max_delay: duration(1),
        max_attempts: 10_000,
      },
    });
    await site.emitMany(3);
    await hook.becomes((health) => health.circuit_opened_at);
    await site.emit({ payload: '{"good":true}' });
    assert.deepEqual(pluck(await hook.settled(1), "state"), ["DELIVERED"]);
  });

  test("an endpoint that hangs on large payloads holds only a few", async (site) => {
    const large = `"${"x".repeat(1_000_000)}"`;
    const answer = ({ text }) => (text.length > 1000 ? HANG : 200);
    const hook = await site.hook(answer, { policy: { breaker_threshold: 0 } });
    await site.emitMany(64);
    await hook.settled(64);
    for (let i = 0; i < 12; ++i) await site.emit({ payload: large });
    await hook.written(76);
    await hook.received(64 + 5);
    await site.roundTrip();
    assert.equal(hook.requests.length, 64 + 5);
  });

  test("batches that wait for a host's idempotency key do not stop the relay", async (site) => {
    const hook = await site.hook(200);
    const session = await site.db.connect();
    await session.query("BEGIN");
    const id = await site.emit({ payload: '{"n":0}', idempotency_key: "k" }, session);
    const calls = range(12).map(() => site.emitMany(1, { idempotency_key: "k" }));
    await site.db.heldUpBy(session);
    await site.emit();
    await hook.received(1);
    await session.query("COMMIT");
    assert.deepEqual(new Set((await Promise.all(calls)).flat()), new Set([id]));
  });

  const stops = {
    pause: [(hook) => hook.pause(), (hook) => hook.resume()],
    hold: [
      ({ site }) => site.api.createHold({ scope: "ENVIRONMENT" }),
      ({ site }) => site.api.releaseHold({ scope: "ENVIRONMENT" }),
    ],
  };
  for (const [name, [stop, start]] of Object.entries(stops)) {
    test(`time under a ${name} does not count towards giving up`, async (site) => {
      const hook = await site.hook(500, { policy: { retry_delays: [duration(HOUR)] } });
      await site.emit();
      await hook.attempted(1);
      await stop(hook);
      await ageFailures(site, hook, "8 days");
      await ageDeliveries(site, "8 days");
      await start(hook);
      assert.ok(millis((await hook.health()).failing_since) > Date.now() - DAY);
      await site.api.runChore({ name: "give_up" });
      assert.deepEqual(pluck(await hook.deliveries(), "state"), ["FAILED"]);
    });
  }
});

test("a tenant whose fan-out meets a lock steps aside, uncharged", async (t) => {
  // With these, a fan-out that waited for the lock would never end, and a charge would be final.
  const site = await alone(t, { settings: { database_timeout: "1h", event_max_attempts: 1 } });
  const stuck = await site.hook(200, { tenant: "a" });
  const other = await site.hook(200, { tenant: "b" });
  const setbacks = await watchSetbacks(site);
  const session = await holdEndpointLock(site, stuck);
  const [event_id] = await site.emitMany(2, (n) => ({ tenant: "ab"[n] }));
  await other.received(1);

  // An event that could be claimed again at once would hold up every batch that followed.
  const setback = await until(async () => (await setbacks())[0]);
  assert.deepEqual(setback, { event_id, attempts: 0, waits: true });
  await site.emit({ tenant: "b" });
  await other.received(2);
  assert.deepEqual(await stuck.deliveries(), []);

  await session.query("COMMIT");
  await stuck.received(1);
  assert.deepEqual((await site.api.listDeadLetters()).dead_letters, []);
});
