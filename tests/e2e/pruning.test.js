import assert from "node:assert/strict";

import { duration, HANG, test, until } from "../harness/index.js";
import {
  ageChoreRun,
  ageDeletions,
  ageNonce,
  ageRevocation,
  countStored,
  expireKey,
  finishedChoreRun,
  holdUpQueueing,
  inflatePayloads,
  listTables,
  makeDeadLetter,
  markJustDiscarded,
  markJustDue,
  oldAnswers,
  oldDeliveries,
  oldEvents,
  oldTraffic,
  PRUNED_TABLES,
  recordUsage,
  slowDownPruning,
  storedEventIds,
  TABLE_OF,
  UNPRUNED_TABLES,
} from "../harness/storage/index.js";
import { ago, alone, dateDaysAgo, HOUR, invalid, pluck, Site } from "./support.js";
import { cli, json } from "./upkeep-support.js";

const withoutDaily = (t, settings, replicas) =>
  alone(t, { settings: { chore_prune: false, ...settings }, replicas });

// What a run deleted, by table, where that is anything.
async function prune(site, flags = "") {
  const { tables } = await json(site, `prune${flags}`);
  const counts = tables.map(({ name, deleted }) => [name, Number(deleted)]);
  return Object.fromEntries(counts.filter(([, count]) => count > 0));
}

async function history(site, count, days = 40) {
  const hook = await site.hook();
  const events = await oldEvents(site, count, days);
  await oldDeliveries(site, hook, events, days);
  return { hook, events };
}

const lastPrune = (site) => finishedChoreRun(site, "prune");

test("every table is pruned, has a bound of its own, or is the audit log's", async (t) => {
  const site = await withoutDaily(t);
  assert.deepEqual(pluck((await json(site, "prune")).tables, "name"), Object.keys(PRUNED_TABLES));
  const accountedFor = [PRUNED_TABLES, UNPRUNED_TABLES].flatMap(Object.values).flat();
  assert.deepEqual((await listTables(site)).sort(), accountedFor.sort());
});

test("old history goes in every environment, at any chunk size, as a dry run foretold", async (t) => {
  const site = await withoutDaily(t);
  const other = await Site.create(t, site.postern);
  await history(site, 2, 29);
  for (const chunk of [1, 3, 10, 1000]) {
    const { events } = await history(site, 6);
    await oldDeliveries(site, await site.hook(), events, 31);
    await history(other, 4);
    const old = { events: 10, deliveries: 16 };

    assert.deepEqual(await prune(site, ` --chunk ${chunk} --dry-run`), old);
    assert.deepEqual(
      await countStored(site, "events", "deliveries", "failedAttempts"),
      [12, 18, 18],
    );
    assert.deepEqual(await prune(site, ` --chunk ${chunk}`), old);
    assert.deepEqual(await countStored(site, "events", "deliveries", "failedAttempts"), [2, 2, 2]);
  }
});

test("age counts from when a row died, not from when it was written", async (t) => {
  const site = await withoutDaily(t);
  const { events } = await history(site, 3, 90);
  await oldDeliveries(site, await site.hook(), events.slice(0, 1), 29);
  const [late, discarded] = await oldEvents(site, 2, 90);
  await markJustDue(site, late);
  await markJustDiscarded(site, discarded);

  assert.deepEqual(await prune(site), { events: 2, deliveries: 3 });
  assert.deepEqual(await storedEventIds(site), [events[0], late, discarded].sort());
});

test("work still owed, and its events, outlive the shortest retention", async (t) => {
  const site = await withoutDaily(t, { retain_events: "1ms", retain_deliveries: "1ms" });
  const only = (type, answer, fields) => site.hook(answer, { types: [type], ...fields });
  const healthy = await site.hook();
  const paused = await only("paused");
  const failing = await only("failing", 500, {
    ordered: true,
    policy: { retry_delays: [duration(HOUR)] },
  });
  const hanging = await only("hanging", HANG, { policy: { request_timeout: duration(55_000) } });
  await paused.pause();
  await site.emit({ type: "finished" });
  await site.emit({ type: "paused", payload: '{"kept":true}' });
  await site.emitMany(2, { type: "failing", ordering_key: "k" });
  await site.emit({ type: "hanging" });
  await site.emit({ deliver_at: new Date(Date.now() + HOUR) });
  await Promise.all([healthy.settled(5), failing.attempted(1), hanging.received(1)]);
  await site.postern.replicas.relay[0].stop();
  await site.emit({ type: "unrelayed" });
  const [dead] = await oldEvents(site, 1, 90);
  await makeDeadLetter(site, dead, new Date("2020-01-01"));

  assert.deepEqual(await prune(site, " --chunk 2"), { events: 1, deliveries: 5 });
  assert.deepEqual(
    await countStored(site, "events", "deliveries", "failedAttempts", "owedDeliveries"),
    [7, 4, 1, 4],
  );
  await paused.resume();
  assert.deepEqual((await paused.received(1))[0].json.data, { kept: true });
});

test("a retry that is under way keeps its event and its delivery", async (t) => {
  const site = await withoutDaily(t);
  const { hook } = await history(site, 3);
  await hook.pause();
  const [{ id }] = await hook.deliveries();
  // The retry takes its locks, and then waits here to write to the queue.
  const blocker = await holdUpQueueing(site);
  const retry = site.api.retryDelivery({ id });
  await site.db.blockedBy(blocker);

  assert.deepEqual(await prune(site), { events: 2, deliveries: 2 });
  await blocker.query("COMMIT");
  await retry;
  assert.deepEqual(await prune(site), {});
  await hook.resume();
  assert.equal((await hook.received(1))[0].json.delivery_id, id);
});

test("whatever retries win from pruning is delivered", async (t) => {
  const site = await withoutDaily(t);
  const { hook } = await history(site, 600);
  await hook.pause();
  const ids = pluck(await hook.deliveries(), "id").reverse();
  const retry = (id) =>
    site.api.retryDelivery({ id }).then(
      () => [id],
      (error) => (assert.match(error.status, /NOT_FOUND|FAILED_PRECONDITION/), []),
    );
  const won = await retry(ids.shift());
  assert.equal(won.length, 1, "a retry that comes before pruning must win");
  const pruning = prune(site, " --chunk 5");
  while (ids.length > 0) won.push(...(await Promise.all(ids.splice(0, 4).map(retry))).flat());
  await pruning;
  // What a losing retry had locked is left for the next run.
  await prune(site);

  assert.deepEqual(
    await countStored(site, "events", "deliveries", "owedDeliveries"),
    Array(3).fill(won.length),
  );
  await hook.resume();
  const requests = await hook.received(won.length);
  assert.deepEqual(requests.map(({ json }) => json.delivery_id).sort(), won.sort());
});

test("large payloads are walked in smaller chunks, and none is passed over", async (t) => {
  const site = await withoutDaily(t);
  await oldEvents(site, 40, 40);
  await inflatePayloads(site);
  assert.deepEqual(await prune(site), { events: 40 });
});

test("usage, deleted endpoints and revoked keys are pruned too", async (t) => {
  const site = await withoutDaily(t);
  const { api } = site;
  await recordUsage(site, {
    days: [29, 32, 400].map(dateDaysAgo),
    environments: [site.environment],
    tenants: ["1", "2", "3"],
    types: ["x"],
  });
  const [, ...deleted] = [await site.hook(), await site.hook(), await site.hook()];
  deleted.push((await history(site, 1, 29)).hook);
  for (const { id } of deleted) await api.deleteEndpoint({ id });
  await ageDeletions(site, "31 days");
  await api.deleteEndpoint({ id: (await site.hook()).id });
  for (const days of [29, 31, 31, 31]) {
    const { id } = await api.createKey({ key: { permissions: ["READ"] } });
    await api.revokeKey({ id });
    await ageRevocation(site, id, `${days} days`);
  }

  const old = { usage: 6, endpoints: 2, keys: 3 };
  assert.deepEqual(await prune(site, " --chunk 2 --dry-run"), old);
  assert.deepEqual(await prune(site, " --chunk 2"), old);
  assert.deepEqual(
    await countStored(site, "usage", "endpoints", "endpointStates", "keys"),
    [3, 3, 3, 2],
  );
});

test("nonces, traffic and expired keys are pruned too", async (t) => {
  const site = await withoutDaily(t, { retain_nonces: "10m" });
  const { api } = site;
  const accept = async (nonce) => (await api.acceptNonce({ scope: "s", nonce })).accepted;
  for (const minutes of ["60", "12", "11", "9", "0"]) {
    await accept(minutes);
    await ageNonce(site, minutes, `${minutes} minutes`);
  }
  for (const days of [29, 31, 400]) await oldTraffic(site, days);
  for (const days of [-1, 29, 31]) {
    const { key_id } = await api.createPortalLink({ tenant: "acme" });
    await expireKey(site, key_id, `${days} days`);
  }

  const old = { traffic: 6, nonces: 3, keys: 1 };
  assert.deepEqual(await prune(site, " --chunk 2 --dry-run"), old);
  assert.deepEqual(await prune(site, " --chunk 2"), old);
  assert.deepEqual(await countStored(site, "traffic", "nonces", "keys"), [3, 2, 3]);
  assert.deepEqual([await accept("11"), await accept("9")], [true, false]);
});

test("answers are kept for a day, whatever --older-than says", async (t) => {
  const site = await withoutDaily(t);
  await oldAnswers(site, 5, "25 hours");
  await oldAnswers(site, 2, "23 hours");

  assert.deepEqual(await prune(site, " --chunk 2 --dry-run"), { answers: 5 });
  assert.deepEqual(await prune(site, " --chunk 2"), { answers: 5 });
  assert.deepEqual(await prune(site, " --older-than 1s"), {});
  assert.deepEqual(await countStored(site, "answers"), [2]);
});

test("a run reports each table, and says what it left alone and why", async (t) => {
  const site = await withoutDaily(t, { retain_events: "", retain_usage: "off", retain_keys: "1h" });
  await history(site, 2);

  assert.deepEqual(await prune(site, " --table keys --table events"), {});
  assert.match((await cli(site, "prune --dry-run")).stdout, /^deliveries +30d +would delete 2$/m);
  assert.equal(
    (await cli(site, "prune")).stdout,
    `TABLE       RETENTION  RESULT
events      off        skipped: retain_events is off
deliveries  30d        deleted 2
usage       off        skipped: retain_usage is off
traffic     30d        deleted 0
nonces      30d        deleted 0
endpoints   30d        deleted 0
keys        1h         deleted 0
answers     1d         deleted 0

The audit log is never pruned.
`,
  );
  for (const role of ["sweeper", "admin"]) {
    assert.match(site.postern.replicas[role][0].log, /warning .*retain_events is off/);
  }
});

test("an unknown table is refused before anything is deleted", async (t) => {
  const site = await withoutDaily(t);
  await history(site, 1);
  for (const table of [TABLE_OF.auditEntries, TABLE_OF.owedDeliveries]) {
    const { code, stderr } = await cli(site, `prune --table events --table ${table}`);
    assert.equal(code, 1);
    assert.match(
      stderr,
      /is not one of events, deliveries, usage, traffic, nonces, endpoints, keys, answers\. The audit log/,
    );
  }
  for (const chunk of [0, -1, 100_001]) {
    assert.match((await cli(site, `prune --chunk=${chunk}`)).stderr, /chunk: must be from 1 to/);
  }
  const zero = `evt_${"0".repeat(32)}`;
  for (const resume_token of ["events:nonsense", `queue:${zero}:0:0`, `usage:${zero}:-1:0`]) {
    await invalid(site.api.prune({ resume_token }), /^resume_token: /);
  }
  assert.deepEqual(await countStored(site, "events"), [1]);
});

test("a long run shows its progress, and adds up its calls", async (t) => {
  const site = await withoutDaily(t);
  await history(site, 5);
  await slowDownPruning(site, 0.7);
  const { stdout, stderr } = await cli(site, "prune --chunk 1");
  assert.match(stderr, /\d rows so far/);
  assert.match(stdout, /^events +30d +deleted 5\ndeliveries +30d +deleted 5$/m);
});

test("the daily run is made up if it was missed, and only then", async (t) => {
  const twoHoursAgo = ago(2 * HOUR)
    .toISOString()
    .slice(11, 16);
  const site = await alone(t, { settings: { prune_time: twoHoursAgo, sweep_interval: "5ms" } });
  const [sweeper] = site.postern.replicas.sweeper;
  const lastRan = (age) => ageChoreRun(site, "prune", age);
  await until(() => lastPrune(site));

  await history(site, 3);
  await lastRan("1 hour");
  await sweeper.restart();
  await site.roundTrip();
  assert.equal((await site.api.listEvents({ type: "old" })).events.length, 3);

  await sweeper.stop();
  await lastRan("3 hours");
  await sweeper.start();
  await sweeper.logged(/The audit log is never pruned[^]*deleted 3 from events[^]*from keys/);
  await until(async () => Date.now() - (await lastPrune(site)) < HOUR);
});

test("replicas never prune at once, and one finishes what a killed one began", async (t) => {
  const site = await alone(t, { settings: { prune_chunk: 2 }, replicas: { sweeper: 0 } });
  await history(site, 100);
  const clashes = await slowDownPruning(site, 0.03);

  const first = await site.postern.add("sweeper").start();
  await until(async () => (await countStored(site, "events"))[0] < 100);
  await Promise.all(
    [1, 2].map(() => site.postern.add("sweeper", { sweep_interval: "1ms" }).start()),
  );
  await first.kill();
  await until(() => lastPrune(site));

  assert.deepEqual(await countStored(site, "events", "deliveries"), [0, 0]);
  assert.equal(await clashes(), 0);
  const logs = pluck(site.postern.replicas.sweeper, "log").join("");
  assert.equal(logs.match(/prune: starting/g).length, 1);
});

test("--older-than replaces retention, but not what is owed, kept for ever or the nonces' floor", async (t) => {
  const site = await withoutDaily(t, { retain_traffic: "off" });
  const { events } = await history(site, 3, 10);
  await history(site, 2, 2);
  await history(site, 1, 40);
  await makeDeadLetter(site, events[0]);
  await oldTraffic(site, 10);
  for (const nonce of ["9", "11"]) {
    await site.api.acceptNonce({ scope: "s", nonce });
    await ageNonce(site, nonce, `${20 - nonce} minutes`);
  }
  assert.deepEqual(await prune(site, " --older-than 90d"), {});
  assert.deepEqual(await prune(site, " --older-than 5d"), { events: 3, deliveries: 4 });
  assert.deepEqual(await prune(site, " --older-than 5d --table traffic"), { traffic: 3 });
  assert.deepEqual(await prune(site, " --older-than 1s --table nonces"), { nonces: 1 });
  assert.match((await cli(site, "prune --older-than 1s")).stdout, /nonces +10m /);
  assert.deepEqual(await storedEventIds(site), [events[0]]);
  await invalid(site.api.prune({ older_than: duration(0) }), /older_than: /);
});

test("the help lists every table", async (t) => {
  const { stdout } = await cli(await withoutDaily(t), "prune --help");
  assert.ok(stdout.replace(/\s+/g, " ").includes(Object.keys(PRUNED_TABLES).join(", ")), stdout);
});
