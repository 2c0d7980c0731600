import { setTimeout as sleep } from "node:timers/promises";

import { allRelayed, countEvents } from "../../tests/harness/storage/index.js";
import { startBaseline } from "../baseline.js";
import { PosternTrial } from "../postern.js";
import { seed } from "../seed.js";
import { compare, format, HUNDRED } from "./scenario.js";

/** @typedef {import("./scenario.js").Scenario} Scenario */

/**
 * @param {number} times
 * @param {string} other A scenario's name.
 * @returns {Scenario["judge"]}
 */
export const atLeast =
  (times, other) =>
  ({ rate }, { ratios }) => [
    { figure: `${format(rate)}/s`, spread: "rate" },
    ...compare(ratios("rate", other), "≥", times, other),
  ];

/**
 * @param {import("../postern.js").Fixture} fixture
 * @param {number} events
 * @returns {Scenario["run"]}
 */
export const bulk = (fixture, events) => async (scope, rig) => {
  const trial = await PosternTrial.start(scope, rig, fixture);
  const count = rig.scaled(events);
  return trial.throughput(count * (fixture.each ?? 1), () => trial.emit(count));
};

/**
 * Emits, fans out and sends as `sustained` does, while the queue stays a million deep.
 *
 * @type {Scenario["run"]}
 */
async function behindBacklog(scope, rig) {
  const each = rig.scaled(1_000_000 / HUNDRED.tenants);
  const count = rig.scaled(150_000);
  const trial = await PosternTrial.start(scope, rig, {
    ...HUNDRED,
    name: "backlog",
    add: ({ db }) => seed(db, "t", each, "ready"),
  });
  const events = each * HUNDRED.tenants + count;
  const { start, end, figures } = await trial.measure(async () => {
    const goal = Math.min(trial.receiver.count() + count, events);
    await trial.emit(count);
    await trial.receiver.reached(goal);
    while (!(await allRelayed(trial))) await sleep(250);
  });
  const times = [...(await trial.accountFor(events)).values()];
  const arrived = times.filter((time) => start <= time && time <= end).length;
  // Sending more than was emitted is the lighter job, so the excess earns nothing.
  return { rate: (Math.min(arrived, count) * 1000) / (end - start), ...figures };
}

/**
 * Writes history as `sustained` does, and times one pruning of all of it.
 *
 * @type {Scenario["run"]}
 */
async function pruning(scope, rig) {
  const own = { retain_events: "1ms", retain_deliveries: "1ms", chore_prune: "false" };
  const trial = await PosternTrial.start(scope, rig, { ...HUNDRED, own });
  const count = rig.scaled(100_000);
  await trial.throughput(count, () => trial.emit(count));
  await trial.postern.drained();
  const { start, end, figures } = await trial.measure(async () => {
    await trial.postern.cli(["prune"]);
  });
  const left = await countEvents(trial);
  if (left > 0) throw new Error(`pruning left ${left} events`);
  return { ...figures, rate: (count * 1000) / (end - start) };
}

/** @type {Scenario[]} */
export const THROUGHPUT = [
  {
    name: "baseline",
    title: "graphile-worker and undici, 100 endpoints",
    async run(scope, rig) {
      const trial = await startBaseline(scope, rig, HUNDRED.tenants);
      const count = rig.scaled(300_000);
      return trial.throughput(count, () => trial.emit(count));
    },
    judge: ({ rate }) => [{ figure: `${format(rate)}/s`, spread: "rate" }],
  },
  {
    name: "sustained",
    title: "100 endpoints, bulk SQL emit",
    run: bulk(HUNDRED, 300_000),
    judge: atLeast(1.8, "baseline"),
  },
  {
    name: "many",
    title: "The same by postern.emit_many()",
    run: bulk({ ...HUNDRED, by: "emit_many" }, 300_000),
    judge: atLeast(2.2, "baseline"),
  },
  {
    name: "fan-out",
    title: "Each event to 10 endpoints",
    run: bulk({ name: "fan_out", tenants: 10, each: 10 }, 20_000),
    judge: atLeast(2.8, "baseline"),
  },
  {
    name: "one-endpoint",
    title: "One endpoint",
    run: bulk({ name: "one_endpoint", tenants: 1 }, 100_000),
    judge: atLeast(0.8, "sustained"),
  },
  {
    name: "tenants",
    title: "10,000 tenants, one endpoint each",
    run: (scope, rig) =>
      bulk({ name: "tenants", tenants: rig.scaled(10_000) }, 100_000)(scope, rig),
    judge: atLeast(0.5, "sustained"),
  },
  {
    name: "https",
    title: "HTTPS with keep-alive",
    run: bulk({ ...HUNDRED, name: "https", https: true }, 100_000),
    judge: atLeast(0.6, "sustained"),
  },
  {
    name: "slow-receivers",
    title: "1,000 HTTPS endpoints that answer in 200 ms",
    async run(scope, rig) {
      const fixture = { name: "slow", tenants: rig.scaled(1000), https: true, slow: true };
      const trial = await PosternTrial.start(scope, rig, fixture);
      // Thousands of handshakes would otherwise take much of so short a run.
      await trial.warmUp(rig.scaled(40_000));
      const count = rig.scaled(100_000);
      return trial.throughput(count, () => trial.emit(count));
    },
    judge: atLeast(0.6, "sustained"),
  },
  {
    name: "rpc",
    title: "Single Emit RPCs from 64 callers",
    async run(scope, rig) {
      const trial = await PosternTrial.start(scope, rig, HUNDRED);
      const count = rig.scaled(60_000);
      return trial.throughput(count, () => trial.call(count, 64));
    },
    judge: atLeast(1.2, "baseline"),
  },
  {
    name: "history",
    title: "With 3,000,000 deliveries of history",
    run: bulk(
      {
        ...HUNDRED,
        name: "history",
        add: ({ db }, rig) => seed(db, "t", rig.scaled(3_000_000 / HUNDRED.tenants), "delivered"),
      },
      150_000,
    ),
    judge: atLeast(0.8, "sustained"),
  },
  {
    name: "backlog",
    title: "Behind a backlog of 1,000,000",
    run: behindBacklog,
    judge: atLeast(0.8, "sustained"),
  },
  {
    name: "prune",
    title: "Pruning events, each with its delivery",
    run: pruning,
    judge: atLeast(1, "sustained"),
  },
];
