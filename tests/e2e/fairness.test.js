// One tenant's locks, faults and floods, beside a quiet tenant. The benchmark has the timings.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";

import { duration, test, until } from "../harness/index.js";
import {
  allRelayed,
  countDueRetries,
  countRunnable,
  forgetHolds,
  holdEndpointLock,
  makeRetriesOverdue,
  refuseStep,
  stallFanOut,
  watchEmitTries,
  watchReadying,
} from "../harness/storage/index.js";
import { inbox, numberOf } from "./pull-support.js";
import { alone, HOUR, pluck, range } from "./support.js";

// With this, whatever waits for a lock waits for longer than any test.
const PATIENT = { database_timeout: "1h" };

const ONE_LATE_RETRY = { retry_delays: [duration(HOUR)], breaker_threshold: 0 };

const failsFirst =
  (count) =>
  ({ number }) =>
    number <= count ? 500 : 200;

// An endpoint with `count` deliveries that have failed once, and will succeed when retried.
async function withRetries(site, tenant, count) {
  const hook = await site.hook(failsFirst(count), { tenant, policy: ONE_LATE_RETRY });
  await site.emitMany(count, { tenant });
  await hook.attempted(count);
  return hook;
}

const makeOverdue = ({ site, id }, interval) => makeRetriesOverdue({ db: site.db, id }, interval);

test("calls that wait for a host's nonce hold none of the relay's connections", async (t) => {
  const site = await alone(t, { settings: { ...PATIENT, database_pool_size: 2 } });
  const hook = await site.hook(200);
  const host = await site.db.begin();
  await host.query("SELECT postern.accept_nonce('s', 'n')");
  const calls = range(8).map(() => site.api.acceptNonce({ scope: "s", nonce: "n" }));
  await site.db.heldUpBy(host);

  await site.api.emit({ type: "a", payload: "{}" });
  await hook.received(1);
  await host.query("ROLLBACK");
  assert.equal(pluck(await Promise.all(calls), "accepted").filter(Boolean).length, 1);
});

test("a keyed emit does not queue behind another tenant's repeats of a held key", async (t) => {
  const site = await alone(t, { settings: PATIENT });
  const triesBefore = await watchEmitTries(site);
  const keyed = (tenant) => ({ type: "a", payload: "{}", tenant, idempotency_key: "k" });
  const host = await site.db.begin();
  const id = await site.emit(keyed("noisy"), host);

  const repeats = range(300).map(() => site.api.emit(keyed("noisy")));
  await site.api.emit(keyed("quiet"));
  await host.query("COMMIT");
  assert.deepEqual(new Set(pluck(await Promise.all(repeats), "event_id")), new Set([id]));
  const tries = await triesBefore("quiet");
  assert.ok(tries < repeats.length, `it was stored after ${tries} tries`);
});

test("an endpoint that is locked with a request out holds up no other's outcomes", async (t) => {
  const site = await alone(t, { settings: PATIENT });
  let answer;
  const locked = await site.hook(() => new Promise((resolve) => (answer = resolve)), {
    tenant: "locked",
  });
  const quiet = await site.hook(200, { tenant: "quiet" });
  await site.emit({ tenant: "locked" });
  await locked.received(1);
  const session = await holdEndpointLock(site, locked);
  answer(200);
  await site.db.heldUpBy(session);

  await site.emitMany(50, { tenant: "quiet" });
  await quiet.settled(50);
  await session.query("COMMIT");
  const [delivery] = await locked.settled(1);
  assert.deepEqual([delivery.state, delivery.attempt_count], ["DELIVERED", 1]);
});

test("a tenant that goes on emitting to a locked endpoint stops no other's fan-out", async (t) => {
  const site = await alone(t);
  const locked = await site.hook(200, { tenant: "locked" });
  const quiet = await site.hook(200, { tenant: "quiet" });
  const session = await holdEndpointLock(site, locked);
  for (const count of range(6, 1)) {
    await site.emitMany(2, (n) => ({ tenant: ["locked", "quiet"][n] }));
    await quiet.received(count);
  }
  await session.query("COMMIT");
  await locked.received(6);
});

test("an unkeyed emit gets through while repeats of a held key keep coming", async (t) => {
  const site = await alone(t, { settings: PATIENT });
  const event = { type: "a", payload: "{}" };
  const host = await site.db.begin();
  await site.emit({ ...event, idempotency_key: "k" }, host);
  const repeats = [];
  const timer = setInterval(() => {
    if (repeats.length < 2000) repeats.push(site.api.emit({ ...event, idempotency_key: "k" }));
  }, 2);
  t.after(() => clearInterval(timer));
  await until(() => repeats.length >= 20);

  await site.api.emit({ ...event, tenant: "quiet" });
  clearInterval(timer);
  assert.ok(repeats.length < 2000, "it waited until they stopped");
  await host.query("COMMIT");
  await Promise.all(repeats);
});

test("an outcome that the database refuses holds up no other, and is not lost", async (t) => {
  const site = await alone(t);
  const [poisoned, quiet] = [await site.hook(200), await site.hook(200)];
  const cure = await refuseStep(site, "settling", poisoned, [1]);
  await site.emitMany(20);
  await quiet.settled(20);
  assert.ok(!pluck(await poisoned.settled(19), "sequence").includes(1));
  await cure();
  await poisoned.settled(20);
  assert.equal(poisoned.requests.length, 20);
});

const OBSTACLES = {
  "a locked endpoint": async (site, hook) => {
    const session = await holdEndpointLock(site, hook);
    return () => session.query("COMMIT");
  },
  "entries that the database refuses": (site, hook) =>
    refuseStep(site, "readying", hook, range(4, 1)),
};
for (const [name, obstruct] of Object.entries(OBSTACLES)) {
  test(`a sweep passes over ${name}, even when that fills its batch`, async (t) => {
    const site = await alone(t, {
      settings: { ...PATIENT, retry_limit: 2 },
      replicas: { sweeper: 0 },
    });
    const [stuck, quiet] = [await withRetries(site, "a", 4), await withRetries(site, "b", 1)];
    await makeOverdue(stuck, "1 hour");
    await makeOverdue(quiet, "1 second");
    const clear = await obstruct(site, stuck);
    await site.postern.add("sweeper").start();

    await quiet.settled(1);
    assert.equal(stuck.requests.length, 4);
    await clear();
    await stuck.settled(4);
  });
}

test("a retry does not wait for a crowd of another tenant's that fell due before it", async (t) => {
  const site = await alone(t, { settings: { retry_limit: 10 }, replicas: { sweeper: 0 } });
  const [crowd, quiet] = [await withRetries(site, "a", 100), await withRetries(site, "b", 1)];
  await makeOverdue(crowd, "1 hour");
  await makeOverdue(quiet, "1 second");
  const readied = await watchReadying(site);
  await site.postern.add("sweeper").start();

  await Promise.all([crowd.settled(100), quiet.settled(1)]);
  const ahead = (await readied()).indexOf(quiet.id);
  assert.ok(ahead <= 40, `${ahead} went before it`);
});

test("a retry sweep by hand makes one pass within its limit", async (t) => {
  const site = await alone(t, { replicas: { sweeper: 0 } });
  const [older, newer] = [await withRetries(site, "a", 5), await withRetries(site, "b", 5)];
  await makeOverdue(older, "1 hour");
  await makeOverdue(newer, "1 second");
  const run = (...args) => site.run(["chores", "run", ...args], { check: false });
  assert.equal((await run("retries", "--limit", "3")).stdout, "Done; handled 3.\n");
  await older.settled(3);
  assert.equal(await countDueRetries(site), 7);
  assert.match((await run("retries", "--limit", "0")).stderr, /--limit: must be from 1/);
  assert.match((await run("prune", "--limit", "3")).stderr, /only the chore retries/);
});

test("a scheduled event does not wait for a crowd of another tenant's", async (t) => {
  const site = await alone(t, { settings: { relay_cadence: "off" } });
  const soon = "deliver_at => now() + interval '1 second'";
  await site.db.query(
    `SELECT count(postern.emit('a', '{}'::text, tenant => 'crowd', ${soon}))
     FROM generate_series(1, 6000)`,
  );
  const id = await site.db.value(
    `SELECT postern.emit('a', '{}'::text, tenant => 'quiet', ${soon})`,
  );
  const state = async () => (await site.api.getEvent({ id })).state;
  await until(async () => (await state()) === "WAITING");
  // The first batch finds out that there is a crowd.
  await site.api.runPass({ limit: 100 });
  await site.api.runPass({ limit: 100 });
  assert.equal(await state(), "RELAYED");
});

test("a batch's narrow events are fanned out before its wide ones, which are not left behind", async (t) => {
  const site = await alone(t, { settings: { relay_cadence: "off" } });

  const wide = await Promise.all(range(250).map(() => inbox(site, { tenant: "wide" })));
  const quiet = await inbox(site, { tenant: "quiet" });
  await site.emitMany(3, { tenant: "wide" });
  await site.emitMany(5, { tenant: "quiet" });
  const readied = await watchReadying(site);

  assert.equal((await site.api.runPass({ limit: 8 })).relayed, 8);
  const order = await readied();
  assert.deepEqual(order.slice(0, 5), Array(5).fill(quiet.id));
  assert.equal(order.length, 5 + 3 * wide.length);
  const createdAt = async ({ id }) =>
    (await site.api.listDeliveries({ endpoint_id: id })).deliveries[0].created_at;
  assert.notDeepEqual(await createdAt(quiet), await createdAt(wide[0]));
});

test("other tenants' events are relayed while a wide one is being fanned out", async (t) => {
  const site = await alone(t, { settings: PATIENT });
  const wide = await Promise.all(range(201).map(() => inbox(site, { tenant: "wide" })));
  const quiet = await site.hook(200, { tenant: "quiet" });
  const stall = await stallFanOut(site, wide[0]);
  await site.emitMany(30, { tenant: "wide" });
  await until(stall.began);

  await site.emitMany(5, { tenant: "quiet" });
  await quiet.received(5);
  await stall.end();
  assert.deepEqual((await wide[0].take(30)).map(numberOf), range(30));
});

test("a tenant whose fan-out waits for a wide one is not put off for it", async (t) => {
  const site = await alone(t, { settings: PATIENT });
  const wide = await Promise.all(range(201).map(() => inbox(site, { tenant: "wide" })));
  const all = await inbox(site, { all_tenants: true });
  const stall = await stallFanOut(site, wide[0]);
  await site.emit({ tenant: "wide" });
  await until(stall.began);

  const id = await site.emit({ tenant: "quiet" });
  // This is long enough for the batch to meet the lock twice.
  await sleep(1200);
  assert.equal((await site.api.getEvent({ id })).state, "WAITING");
  await stall.end();
  await all.take(2);
  assert.doesNotMatch(site.postern.replicas.relay[0].log, /quiet/);
});

test("a listener of all tenants gets a quiet one's events from behind a flood", async (t) => {
  const site = await alone(t);
  const all = await inbox(site, { all_tenants: true });
  await site.emitMany(1000, { tenant: "flood" });
  await until(() => allRelayed(site));
  await site.emitMany(3, { tenant: "quiet" });
  await until(() => allRelayed(site));

  const first = await all.claim({ limit: 20 });
  assert.equal(first.filter(({ tenant }) => tenant === "quiet").length, 3);
  await all.ack(first);
  // Nothing that was overtaken is lost, and each tenant's events keep their order.
  const rest = await all.take(1003 - first.length);
  const flood = [...first, ...rest].filter(({ tenant }) => tenant === "flood");
  assert.deepEqual(flood.map(numberOf), range(1000));
});

test("an HTTP endpoint of all tenants is sent a quiet one's event from behind a flood", async (t) => {
  const site = await alone(t);
  const all = await site.hook(200, { all_tenants: true });
  await all.pause();
  await site.emitMany(1000, { tenant: "flood" });
  await until(() => allRelayed(site));
  await site.emit({ type: "quiet", tenant: "quiet" });
  await until(() => allRelayed(site));

  await all.resume();
  await all.received(1001);
  const ahead = all.requests.findIndex(({ json }) => json.type === "quiet");
  assert.ok(ahead < 500, `${ahead} went before it`);
});

test("a quiet tenant's retry overtakes a flood too", async (t) => {
  const site = await alone(t, { settings: { sweep_interval: "5ms" } });
  const all = await site.hook(({ json }) => (json.type === "quiet" ? 500 : 200), {
    all_tenants: true,
    policy: { max_attempts: 2, retry_first_delay: duration(1), breaker_threshold: 0 },
  });
  await all.pause();
  await site.emitMany(3000, { tenant: "flood" });
  await until(() => allRelayed(site));
  await site.emit({ type: "quiet", tenant: "quiet" });
  await until(() => allRelayed(site));

  await all.resume();
  await all.received(3002);
  const ahead = all.requests.findLastIndex(({ json }) => json.type === "quiet");
  assert.ok(ahead < 2500, `${ahead} went before it`);
});

const HOLDS = {
  "its tenant's hold": [
    (site, tenants) => Promise.all(tenants.map((tenant) => site.api.createHold({ tenant }))),
    (site, tenants) => Promise.all(tenants.map((tenant) => site.api.releaseHold({ tenant }))),
  ],
  "its environment's hold": [
    (site) => site.api.createHold({ scope: "ENVIRONMENT" }),
    (site) => site.api.releaseHold({ scope: "ENVIRONMENT" }),
  ],
  "a hold that an older release ends": [
    (site) => site.api.createHold({ scope: "ENVIRONMENT" }),
    forgetHolds,
  ],
};
for (const [name, [hold, release]] of Object.entries(HOLDS)) {
  test(`an endpoint under ${name} is out of the leases' way until it ends`, async (t) => {
    const site = await alone(t);
    const tenants = ["a", "a/b", "a0", "é"];
    const hooks = await Promise.all(tenants.map((tenant) => site.hook(200, { tenant })));
    await hold(site, tenants);
    for (const tenant of tenants) await site.emit({ tenant });
    await Promise.all(hooks.map((hook) => hook.written(1)));

    await until(async () => (await countRunnable(site)) === 0, "them to be set aside");
    assert.deepEqual(
      hooks.flatMap((hook) => hook.requests),
      [],
    );
    await release(site, tenants);
    await Promise.all(hooks.map((hook) => hook.settled(1)));
  });
}
