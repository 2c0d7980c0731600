// Retention is stated once, to the sweeper, and admin prunes by what the sweeper recorded.

import assert from "node:assert/strict";

import { millis, test, until } from "../harness/index.js";
import {
  ageRetentions,
  finishedChoreRun,
  oldEvents,
  PRUNED_TABLES,
  storedEventIds,
} from "../harness/storage/index.js";
import { alone, DAY } from "./support.js";

const FOR_EVER = "for ever";
const TABLES = Object.keys(PRUNED_TABLES);
const DEFAULTS = { ...Object.fromEntries(TABLES.map((name) => [name, 30])), answers: 1 };

const withoutSweeper = (t) => alone(t, { replicas: { sweeper: 0 } });

// Starts a sweeper and stops it again, so that whatever is pruned later is pruned by admin.
async function runSweeper({ postern }, settings, flags = []) {
  const sweeper = postern.add("sweeper", settings);
  sweeper.flags = flags;
  await sweeper.start();
  // RunChore would go on with a daily run that was cut short, and not begin a new one.
  await until(() => finishedChoreRun(postern, "prune"));
  await sweeper.stop();
}

// How many days admin would keep each table's rows.
async function daysKept({ api }) {
  const { tables } = await api.prune({ dry_run: true });
  return Object.fromEntries(
    tables.map(({ name, retention }) => [name, retention ? millis(retention) / DAY : FOR_EVER]),
  );
}

test("admin uses its defaults until a sweeper starts, and then each of the sweeper's settings", async (t) => {
  const site = await withoutSweeper(t);
  assert.deepEqual(await daysKept(site), DEFAULTS);

  await runSweeper(
    site,
    Object.fromEntries(TABLES.map((name, i) => [`retain_${name}`, `${i + 1}d`])),
  );
  const expected = Object.fromEntries(TABLES.map((name, i) => [name, i + 1]));
  assert.deepEqual(await daysKept(site), expected);
  await site.postern.replicas.admin[0].restart();
  assert.deepEqual(await daysKept(site), expected);
});

for (const [method, request] of Object.entries({ prune: {}, runChore: { name: "prune" } })) {
  test(`${method} deletes by the sweeper's retention, whether it is longer or shorter`, async (t) => {
    const site = await withoutSweeper(t);
    for (const [retention, younger, older] of [
      ["90d", 60, 100],
      ["5d", 4, 6],
    ]) {
      await runSweeper(site, { retain_events: retention });
      const kept = await oldEvents(site, 1, younger);
      await oldEvents(site, 1, older);
      await site.api[method](request);
      assert.deepEqual(await storedEventIds(site), kept, retention);
    }
  });

  test(`${method} leaves what the sweeper keeps for ever, unless admin is told otherwise`, async (t) => {
    const site = await withoutSweeper(t);
    await runSweeper(site, { retain_events: "off", retain_usage: "" });
    const events = await oldEvents(site, 1, 4000);
    await site.api[method](request);
    assert.deepEqual(await storedEventIds(site), events);
    assert.deepEqual(await daysKept(site), { ...DEFAULTS, events: FOR_EVER, usage: FOR_EVER });

    await site.postern.replicas.admin[0].restart({ retain_events: "1d" });
    await site.api[method](request);
    assert.deepEqual(await storedEventIds(site), []);
  });
}

test("what admin is given by flag or variable wins, even if it is the default or is empty", async (t) => {
  const site = await withoutSweeper(t);
  await runSweeper(site, Object.fromEntries(TABLES.map((name) => [`retain_${name}`, "7d"])));
  const [admin] = site.postern.replicas.admin;
  admin.flags = ["--retain-events", "2d", "--retain-deliveries", "30d"];
  await admin.restart({ retain_usage: "3d", retain_traffic: "30d", retain_nonces: "" });
  assert.deepEqual(await daysKept(site), {
    events: 2,
    deliveries: 30,
    usage: 3,
    traffic: 30,
    nonces: FOR_EVER,
    endpoints: 7,
    keys: 7,
    answers: 7,
  });
});

test("the last sweeper to start replaces what was recorded, with its defaults too", async (t) => {
  const site = await withoutSweeper(t);
  await runSweeper(site, { retain_events: "90d", retain_usage: "off" });
  await runSweeper(site, { retain_keys: "2d" });
  assert.deepEqual(await daysKept(site), { ...DEFAULTS, keys: 2 });
});

test("a sweeper that does not prune records only what it was given", async (t) => {
  const site = await withoutSweeper(t);
  await runSweeper(site, { retain_events: "90d", retain_usage: "90d", retain_keys: "90d" });
  await runSweeper(site, { chore_prune: false, retain_usage: "30d" }, ["--retain-keys", "2d"]);
  assert.deepEqual(await daysKept(site), { ...DEFAULTS, events: 90, keys: 2 });
});

test("a retention that no sweeper repeats counts only if it keeps more than the default", async (t) => {
  const site = await withoutSweeper(t);
  await runSweeper(site, { retain_events: "1d", retain_usage: "90d", retain_keys: "off" });
  await ageRetentions(site, "2 minutes");
  assert.deepEqual(await daysKept(site), { ...DEFAULTS, usage: 90, keys: FOR_EVER });
});
