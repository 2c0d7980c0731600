// The sustained load is run twice, with one of every service and then with four. Both runs are
// warmed up and sampled alike, so neither connecting nor sampling counts against the replicas.

import { setTimeout as sleep } from "node:timers/promises";

import { ROLES, scoped } from "../../tests/harness/index.js";
import { PosternTrial } from "../postern.js";
import { format, HUNDRED } from "./scenario.js";

const SAMPLE_MS = 20;

/**
 * Postern's own locks are those that its statements take: on rows, on tables, advisory ones and
 * NOTIFY's. Those that PostgreSQL takes for its buffers, its log and its files are counted apart.
 */
const SAMPLE = `
  SELECT count(*)::int AS active,
         count(*) FILTER (WHERE wait_event_type = 'Lock' AND wait_event <> 'extend')::int AS own,
         count(*) FILTER (WHERE wait_event_type = 'LWLock' OR wait_event = 'extend')::int AS internal
  FROM pg_stat_activity
  WHERE datname = current_database() AND backend_type = 'client backend' AND state = 'active'
    AND pid <> pg_backend_pid()`;

/**
 * @template T
 * @param {import("pg").Client} session
 * @param {() => Promise<T>} work
 * @returns {Promise<T & {own: number, internal: number}>} The waits are in % of the time that back
 *   ends spent in statements during `work`.
 */
async function withWaits(session, work) {
  const sums = { active: 0, own: 0, internal: 0 };
  let working = true;
  const sample = async () => {
    while (working) {
      const [row] = (await session.query({ name: "sample", text: SAMPLE })).rows;
      for (const name in sums) sums[name] += row[name];
      await sleep(SAMPLE_MS);
    }
  };
  const [result] = await Promise.all([work().finally(() => (working = false)), sample()]);
  const percent = 100 / Math.max(sums.active, 1);
  return { ...result, own: sums.own * percent, internal: sums.internal * percent };
}

/**
 * @param {import("../rig.js").Rig} rig
 * @param {number} each The replicas of every service.
 */
const sustain = (rig, each) =>
  scoped(async (scope) => {
    const replicas = Object.fromEntries(ROLES.map((role) => [role, each]));
    const trial = await PosternTrial.start(scope, rig, { ...HUNDRED, replicas });
    await trial.warmUp(rig.scaled(20_000));
    const count = rig.scaled(120_000);
    return withWaits(await trial.db.connect(), () =>
      trial.throughput(count, () => trial.emit(count)),
    );
  });

/** @type {import("./scenario.js").Scenario} */
export const REPLICAS = {
  name: "replicas",
  title: "Four of every service, against one",

  async run(_scope, rig) {
    const [one, four] = [await sustain(rig, 1), await sustain(rig, 4)];
    return {
      ratio: four["cpu.postgres"] / one["cpu.postgres"],
      oneCpu: one["cpu.postgres"],
      fourCpu: four["cpu.postgres"],
      oneRate: one.rate,
      fourRate: four.rate,
      oneOwn: one.own,
      own: four.own,
      internal: four.internal,
    };
  },

  judge: ({ ratio, oneCpu, fourCpu, oneRate, fourRate, oneOwn, own, internal }) => [
    { figure: `${format(fourRate)}/s against ${format(oneRate)}`, spread: "fourRate" },
    { figure: `${format(fourCpu)} µs in PostgreSQL against ${format(oneCpu)}`, spread: "fourCpu" },
    {
      figure: `${format(ratio, 2)}× the CPU with one`,
      spread: "ratio",
      target: "≤ 1.25×",
      met: ratio <= 1.25,
    },
    {
      figure: `${format(own, 1)}% waiting on Postern's locks, against ${format(oneOwn, 1)}%`,
      spread: "own",
      target: "< 5%",
      met: own < 5,
    },
    { figure: `${format(internal, 1)}% waiting on PostgreSQL's`, spread: "internal" },
  ],
};
