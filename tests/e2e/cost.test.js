// What a statement reads must not grow with history. The plans are those that the services really
// ran, under the settings that they chose.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { describe } from "node:test";

import { PUBLIC_METHODS, SourcesFile, test, until } from "../harness/index.js";
import { COUNTING, startPlanLog, tableReadsIn } from "../harness/plans.js";
import {
  ageDeletions,
  OLD_TENANT,
  poison,
  seedLargeHistory,
  TABLE_OF,
  usageIsTotalled,
} from "../harness/storage/index.js";
import { BURSTS } from "./cost/bursts.js";
import { CALLS } from "./cost/calls.js";
import { PAYLOADS } from "./cost/payloads.js";
import { drainSource } from "./cost/sources.js";
import { callSvix } from "./cost/svix.js";
import { TRAFFIC } from "./cost/traffic.js";
import { alone, Site } from "./support.js";

// The rows of history in each table.
const HISTORY = 24_000;

// A step of a job or of pruning takes 1,000 rows, and a page of an audit chain 2,000.
const MOST_ROWS = 2_100;

// These read more, up to a limit of their own that does not depend on the history.
const LARGER_LIMITS = {
  // A check of past events looks through up to 10,000 rows at once.
  "event_log/event_walk_newest": 10_000,
  "event_log/event_read": 10_000,
  // A list whose filter matches little looks through as many, in ever larger windows.
  "event_log/event_read_payloads": 6_000,
  "deliveries/delivery_find": 6_000,
  "deliveries/delivery_read": 6_000,
  "deliveries/delivery_walk_by_event": 6_000,
  "deliveries/delivery_walk_of_tenant": 6_000,
  "audit_log/entry_list": 5_000,
  // It counts only far enough to tell whether the queue is short.
  "queue/queue_count": 20_000,
};

// These read the state of every endpoint, even a deleted one that is still kept. An index by what an
// endpoint is owed would have to be written at every delivery.
const READING_EVERY_STATE = [
  "queue/state_measure",
  "queue/queue_survey",
  "queue/queue_find_too_old",
];

// A probe descends an index, and each row that it finds may cost a page of the table. The rest is
// room for dead rows. It is less than the smallest index of the history.
const mostPages = ({ probes, rows }) => 5 * probes + 2 * rows + 40;

// The statements that the test does not reach, and why it need not.
const UNREACHED = {
  "master_keys/master_key_lock": "It is a LOCK, which has no plan and reads no row.",
  "monitoring/fault_record": "It takes a broken installation, and its table has a row a service.",
};

const SETTINGS = {
  event_max_attempts: 2,
  sweep_interval: "200ms",
  // One retry fills a pass, so the statements for a full pass run too.
  retry_limit: 1,
  // This turns the search for old deliveries on, and none in the history is this old.
  max_delivery_age: "60d",
};

// When the planner's statistics are taken.
const STATISTICS = {
  fresh: { after: "ANALYZE" },
  stale: { before: "ANALYZE" },
  empty: {},
};

const STATEMENTS = readdirSync(new URL("../../libs/common/store", import.meta.url), {
  recursive: true,
}).flatMap((path) => path.match(/^(\w+\/[a-z]\w*)\.sql$/)?.[1] ?? []);

// A statement inside an SQL function has no name, and goes by its text.
const nameOf = (sql) => sql.match(/^\/\* (\S+) \*\//)?.[1] ?? sql;

// The worst read of each statement that went over its limit.
function excessesIn(plans, pageLimit) {
  const worst = new Map();
  for (const { sql, nodes } of plans) {
    const name = nameOf(sql);
    for (const read of tableReadsIn(nodes)) {
      if (read.table === TABLE_OF.endpointStates && READING_EVERY_STATE.includes(name)) continue;
      if (read.rows <= (LARGER_LIMITS[name] ?? MOST_ROWS) && read.pages <= pageLimit(read))
        continue;
      const where = `${name} in ${read.index ?? read.table}`;
      if (read.pages > (worst.get(where)?.pages ?? -1)) worst.set(where, read);
    }
  }
  return [...worst].map(([where, { rows, pages }]) => `${where}: ${rows} rows, ${pages} pages`);
}

// Makes a Site's client note which RPCs it has called.
function watchCalls(site) {
  const called = new Set();
  for (const [name, call] of Object.entries(site.api)) {
    site.api[name] = (...args) => {
      called.add(name);
      return call(...args);
    };
  }
  return called;
}

async function startWithHistory(t, log, statistics) {
  const { db } = log;
  const file = new SourcesFile(t);
  const settings = { ...SETTINGS, database_url: log.watchedUrl, sources: file.path };
  const site = await alone(t, { db, settings, replicas: { sweeper: 0 } });
  const { postern } = site;
  const first = await site.hook(200, { tenant: "first" });
  await site.emit({ tenant: "first" });
  await first.settled(1);
  if (statistics.before) await db.query(statistics.before);
  // This gives pruning one endpoint to delete.
  await site.api.deleteEndpoint({ id: (await site.hook()).id });
  await ageDeletions(site, "40 days");

  const old = { count: HISTORY };
  for (const name of ["settled", "owing"]) old[name] = await site.hook(200, { tenant: OLD_TENANT });
  await seedLargeHistory(site, HISTORY, old);
  if (statistics.after) await db.query(statistics.after);
  await poison(postern);
  await postern.add("sweeper", { metrics_listen: "127.0.0.1:0" }).start();
  await until(() => usageIsTotalled(site), "the sweeper to add up past days' usage");
  return { site, old, file };
}

async function inNewSites(t, postern, steps) {
  for (const step of Object.values(steps)) await step(await Site.create(t, postern));
}

async function assertBounded(t, statistics) {
  const log = await startPlanLog(t, { ...COUNTING, autovacuum: "off" });
  const { site, old, file } = await startWithHistory(t, log, statistics);
  const { postern } = site;
  const called = watchCalls(site);
  for (const step of [...Object.values(PAYLOADS), ...Object.values(CALLS)]) await step(site, old);
  await callSvix(site, old);
  await drainSource(await Site.create(t, postern), file, log);
  await inNewSites(t, postern, TRAFFIC);
  const calm = await log.read();

  await log.clear();
  await postern.replicas.dispatcher[0].start();
  await inNewSites(t, postern, BURSTS);
  const busy = await log.read();

  const reached = new Set([...calm, ...busy].map(({ sql }) => nameOf(sql)));
  assert.deepEqual(
    {
      // A burst leaves dead rows, which cost pages until they are vacuumed.
      excesses: [...excessesIn(calm, mostPages), ...excessesIn(busy, () => Infinity)],
      uncalled: Object.keys(PUBLIC_METHODS).filter((name) => !called.has(name)),
      unreached: STATEMENTS.filter((name) => !reached.has(name)).sort(),
    },
    { excesses: [], uncalled: [], unreached: Object.keys(UNREACHED).sort() },
  );
}

// Each has a cluster of its own, so they can run at the same time.
describe("no statement reads more because history is long", { concurrency: true }, () => {
  for (const [kind, statistics] of Object.entries(STATISTICS)) {
    test(`with ${kind} statistics`, (t) => assertBounded(t, statistics));
  }
});
