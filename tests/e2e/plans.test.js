import assert from "node:assert/strict";

import { test } from "../harness/index.js";
import { startPlanLog } from "../harness/plans.js";
import { poison } from "../harness/storage/index.js";
import { TRAFFIC } from "./cost/traffic.js";
import { alone, range, Site } from "./support.js";

// These chores walk whole tables or partial indexes by design, and no delivery waits for them.
const ONLY_HOT_CHORES = {
  chore_notices: false,
  chore_prune: false,
  chore_audit_checkpoints: false,
  chore_audit_streams: false,
};

// Every read of a table in these plans, and whether it names the first column of its index.
async function readsIn(plans, db) {
  const { rows } = await db.query(`
    SELECT indexrelid::regclass::text AS name, pg_get_indexdef(indexrelid, 1, true) AS first
    FROM pg_index`);
  const firstColumn = new Map(rows.map(({ name, first }) => [name.split(".").at(-1), first]));
  const reads = new Map();
  for (const { sql, nodes } of plans) {
    for (const node of nodes) {
      const index = node["Index Name"];
      if (!index && node["Node Type"] !== "Seq Scan") continue;
      // A connection reads the server's catalogue as it opens.
      if (node["Relation Name"]?.startsWith("pg_")) continue;
      const read = `${node["Node Type"]} of ${index ?? node["Relation Name"]} in:\n${sql}`;
      // The column may be compared by itself, or as the first of a row.
      const leading = [" ", ","].map((next) => `(${firstColumn.get(index)}${next}`);
      const probe = leading.some((start) => node["Index Cond"]?.includes(start));
      reads.set(read, probe && reads.get(read) !== false);
    }
  }
  return reads;
}

// The plans are those that the services really ran, under the settings that they chose.
test("statistics taken after the first webhook leave every hot statement an index probe", async (t) => {
  const log = await startPlanLog(t);
  const { db } = log;
  const settings = { ...ONLY_HOT_CHORES, database_url: log.watchedUrl, event_max_attempts: 2 };
  const site = await alone(t, { db, settings });
  const { postern } = site;
  // Admin and the command line are not on the hot path.
  postern.settings.database_url = db.url;
  await postern.replicas.admin[0].restart({ database_url: db.url });
  const hook = await site.hook(200);
  await site.emit();
  await hook.settled(1);
  await poison(postern);
  await db.query("ANALYZE");

  await log.clear();
  for (const work of Object.values(TRAFFIC)) await work(await Site.create(t, postern));
  const plans = await log.read();
  const reads = await readsIn(plans, db);
  assert.ok(reads.size > 30, `only ${reads.size} reads were seen`);
  assert.deepEqual(
    [...reads].filter(([, probe]) => !probe).map(([read]) => read),
    [],
  );
});

test("emit() takes its arguments from a case-insensitive column", async (t) => {
  const site = await alone(t);
  const hook = await site.hook(200, { tenant: "Acme" });
  // A server that was built without ICU cannot fold case, so any other collation has to do.
  const rules = (await site.db.count("pg_collation WHERE collprovider = 'i'"))
    ? "(provider = icu, locale = 'und-u-ks-level2', deterministic = false)"
    : 'FROM "POSIX"';
  await site.db.query(`
    CREATE COLLATION folded ${rules};
    CREATE TABLE accounts (slug text COLLATE folded);
    INSERT INTO accounts VALUES ('Acme')`);
  const emit = (payload) =>
    site.db.value(
      `SELECT postern.emit('a.b', $1::text, tenant => slug, idempotency_key => slug,
         redact => '{/x}', environment => 'default') FROM accounts`,
      [payload],
    );
  const payload = JSON.stringify(range(200).map(() => ["a"]));
  assert.equal(await emit(payload), await emit(payload));
  await hook.received(1);
});
