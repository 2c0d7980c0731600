// Faults of the database that stop delivery without failing a status call.

import assert from "node:assert/strict";

import { test } from "../harness/index.js";
import { alone, assertBetween } from "./support.js";

const ONLY_ADMIN = { replicas: { relay: 0, dispatcher: 0, sender: 0, sweeper: 0 } };

// Makes admin connect again, and returns its status.
async function statusAfresh({ api, db }) {
  await db.query(`SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity
                  WHERE datname = current_database() AND application_name = 'postern'`);
  return api.getStatus();
}

test("status names a database that is read-only", async (t) => {
  const site = await alone(t, ONLY_ADMIN);
  assert.equal((await site.api.getStatus()).read_only, false);
  await site.db.query(`DO $$ BEGIN
    EXECUTE format('ALTER DATABASE %I SET default_transaction_read_only = on', current_database());
  END $$`);
  const status = await statusAfresh(site);
  assert.equal(status.read_only, true);
  assert.match(status.problems[0], /^The database is read-only/);
});

for (const [minutes, words] of [
  [10, "ahead of"],
  [-10, "behind"],
]) {
  test(`status names a database whose clock is ${words} admin's`, async (t) => {
    const site = await alone(t, ONLY_ADMIN);
    assert.doesNotMatch((await site.api.getStatus()).problems.join(), /clock/);
    // Each database has a catalogue of its own, so no other test sees this.
    await site.db.query(`
      ALTER FUNCTION pg_catalog.now RENAME TO true_now;
      CREATE FUNCTION pg_catalog.now() RETURNS timestamptz STABLE
      RETURN true_now() + interval '${minutes} minutes'`);
    const status = await statusAfresh(site);
    assertBetween(Number(status.clock_skew_seconds), minutes * 60 - 30, minutes * 60);
    assert.match(status.problems[0], new RegExp(`^The database's clock is .* ${words} `));
  });
}
