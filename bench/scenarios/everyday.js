// What an event costs PostgreSQL at the rates that most installations see.
//
// Postern and the baseline are measured alike. One session commits single events at random moments,
// with a prepared statement. All that PostgreSQL does meanwhile is divided among them, so the
// figures include the emit itself, polling and chores.

import { setTimeout as sleep } from "node:timers/promises";

import { startBaseline } from "../baseline.js";
import { exactCpu } from "../meter.js";
import { PAYLOAD } from "../payload.js";
import { PosternTrial } from "../postern.js";
import { compare, format, HUNDRED } from "./scenario.js";

/** @typedef {import("./scenario.js").Scenario} Scenario */

/** The faster comes first, because it fills the caches of plans sooner. */
const STAGES = [
  { rate: 100, seconds: 3 },
  { rate: 10, seconds: 7 },
];

/**
 * A back end reports its transactions about a second late. After this long at the same rate, about
 * as many are unreported when a measurement starts as when it ends.
 */
const WARM_SECONDS = 1.5;

/** Transactions that write are counted by their ids, so that count and the log's are exact. */
const COUNTERS = `
  SELECT (xact_commit + xact_rollback)::float8 AS transactions,
         pg_snapshot_xmax(pg_current_snapshot())::text::float8 AS writes,
         (pg_current_wal_insert_lsn() - '0/0')::float8 AS wal
  FROM pg_stat_database WHERE datname = current_database()`;

/**
 * @param {import("../trial.js").Trial} trial
 * @param {string} text Emits one event, with its payload in $1.
 * @returns {Promise<import("./scenario.js").Figures>} Each is for one event, and is named like `10.wal`.
 */
async function costs(trial, text) {
  const { rig, db } = trial;
  const session = await db.connect();
  let emitted = 0;

  /**
   * @param {number} rate
   * @param {number} seconds
   */
  const offer = async (rate, seconds) => {
    const count = rig.scaled(rate * seconds);
    const [start, span] = [performance.now(), (count * 1000) / rate];
    for (const moment of Float64Array.from({ length: count }, () => Math.random() * span).sort()) {
      await sleep(Math.max(0, start + moment - performance.now()));
      await session.query({ name: "emit", text, values: [PAYLOAD] });
    }
    await sleep(Math.max(0, start + span - performance.now()));
    emitted += count;
    return count;
  };

  /** @type {import("./scenario.js").Figures} */
  const figures = {};
  await trial.measure(async () => {
    for (const { rate, seconds } of STAGES) {
      await offer(rate, WARM_SECONDS);
      const [before] = (await session.query(COUNTERS)).rows;
      const cpu = exactCpu(rig.postgres.process.pid);
      const count = await offer(rate, seconds);
      figures[`${rate}.cpu`] = (exactCpu(rig.postgres.process.pid) - cpu) / count;
      const [after] = (await session.query(COUNTERS)).rows;
      for (const name in after) figures[`${rate}.${name}`] = (after[name] - before[name]) / count;
    }
  });
  await trial.receiver.all(emitted);
  return figures;
}

/**
 * @param {import("./scenario.js").Figures} figures
 * @param {number} rate
 * @returns {import("./scenario.js").Finding[]}
 */
function describe(figures, rate) {
  const [cpu, all, writes, wal] = ["cpu", "transactions", "writes", "wal"].map(
    (name) => figures[`${rate}.${name}`],
  );
  return [
    { figure: `${rate}/s: ${format(cpu)} µs in PostgreSQL`, spread: `${rate}.cpu` },
    {
      figure: `${rate}/s: ${format(all, 1)} transactions, ${format(writes, 1)} writing`,
      spread: `${rate}.transactions`,
    },
    { figure: `${rate}/s: ${format(wal)} bytes of WAL`, spread: `${rate}.wal` },
  ];
}

/** @type {Scenario[]} */
export const EVERYDAY = [
  {
    name: "everyday-baseline",
    title: "PostgreSQL's work for a job of graphile-worker's, at 100 and 10 a second",
    run: async (scope, rig) =>
      costs(
        await startBaseline(scope, rig, HUNDRED.tenants),
        "SELECT (graphile_worker.add_job('webhook', $1::json)).id",
      ),
    judge: (medians) => STAGES.flatMap(({ rate }) => describe(medians, rate)),
  },
  {
    name: "everyday",
    title: "The same for an event of Postern's",
    run: async (scope, rig) =>
      costs(
        await PosternTrial.start(scope, rig, HUNDRED),
        `SELECT postern.emit('invoice.paid', $1::text, tenant => 't' || floor(random() * ${HUNDRED.tenants}))`,
      ),
    judge: (medians, { ratios }) =>
      STAGES.flatMap(({ rate }) => [
        ...describe(medians, rate),
        ...compare(
          ratios(`${rate}.cpu`, "everyday-baseline"),
          "≤",
          1,
          `the baseline's CPU at ${rate}/s`,
        ),
      ]),
  },
];
