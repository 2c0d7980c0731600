import { setTimeout as sleep } from "node:timers/promises";

import { ROLES } from "../../tests/harness/index.js";
import { MIB } from "../payload.js";
import { PosternTrial } from "../postern.js";
import { EMIT_ONE, format, HUNDRED, median } from "./scenario.js";

/** @typedef {import("./scenario.js").Scenario} Scenario */

const ROUNDS = 5;

/** @param {import("./scenario.js").Figures} figures */
const largestService = (figures) =>
  Math.max(...ROLES.map((role) => figures[`memory.${role}`] ?? 0));

/**
 * One client takes turns at the two statements. The relay waits, so that neither competes with
 * deliveries for a core or for the disk.
 *
 * @type {Scenario["run"]}
 */
async function emitAgainstInsert(scope, rig) {
  const trial = await PosternTrial.start(scope, rig, HUNDRED);
  await trial.db.query(`
    CREATE TABLE plain (id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, tenant text, payload text)`);
  const insertOne = "INSERT INTO plain (tenant, payload) VALUES ('t' || :tenant, :payload)";
  const [relay] = trial.postern.replicas.relay;
  const each = rig.scaled(1000);
  const [inserts, emits] = [[], []];

  await relay.restart({ relay_cadence: "off" });
  const { figures } = await trial.measure(async () => {
    for (let round = 0; round < ROUNDS; round++) {
      inserts.push(1e6 / (await trial.commit(insertOne, { each })));
      emits.push(1e6 / (await trial.commit(EMIT_ONE, { each })));
    }
  });
  await relay.restart({ relay_cadence: undefined });
  await trial.receiver.all(ROUNDS * each);
  const ratio = median(emits.map((emit, round) => emit / inserts[round]));
  return { insert: median(inserts), emit: median(emits), ratio, ...figures };
}

/**
 * Delivers one event to each endpoint, and then measures what doing nothing costs.
 *
 * @param {PosternTrial} trial
 * @returns {Promise<import("./scenario.js").Figures>} `total` and `postgres` are in % of a core.
 */
export async function resting(trial) {
  const { rig } = trial;
  await trial.emit(HUNDRED.tenants);
  await trial.receiver.all(HUNDRED.tenants);
  await sleep(rig.scaled(3000));
  const { start, end, cpu, figures } = await trial.measure(() => sleep(rig.scaled(15_000)));
  /** @param {string[]} names */
  const percent = (names) => names.reduce((sum, name) => sum + cpu[name], 0) / (end - start) / 10;
  return { total: percent([...ROLES, "postgres"]), postgres: percent(["postgres"]), ...figures };
}

/** @type {Scenario[]} */
export const COST = [
  {
    name: "emit",
    title: "postern.emit() and its commit, against a one-row insert",
    run: emitAgainstInsert,
    judge: ({ emit, insert, ratio }) => [
      { figure: `${format(emit)} µs against ${format(insert)}`, spread: "emit" },
      {
        figure: `${format(ratio, 2)}× an insert`,
        spread: "ratio",
        target: "≤ 2×",
        met: ratio <= 2,
      },
    ],
  },
  {
    name: "memory",
    title: "The largest service, with 1 MiB payloads",
    async run(scope, rig) {
      const trial = await PosternTrial.start(scope, rig, { name: "large", tenants: 10, each: 10 });
      // One commit, so that a gigabyte of requests is ready at once.
      const count = rig.scaled(100);
      const emit = () => trial.emit(count, { bytes: MIB });
      const { rate, ...figures } = await trial.throughput(count * 10, emit);
      return { mibPerSecond: rate, ...figures };
    },
    judge(medians, others) {
      const own = largestService(medians);
      const most = Math.max(own, ...others.medians.map(largestService));
      return [
        {
          figure: `${format(own)} MB at ${format(medians.mibPerSecond)}/s`,
          target: "< 200 MB",
          met: own < 200,
        },
        { figure: `${format(most)} MB in any scenario`, target: "< 200 MB", met: most < 200 },
      ];
    },
  },
  {
    name: "idle",
    title: "All services and PostgreSQL at rest",
    run: async (scope, rig) => resting(await PosternTrial.start(scope, rig, HUNDRED)),
    judge(medians) {
      const [cpu, memory] = [medians.total, largestService(medians)];
      return [
        {
          figure: `${format(cpu, 1)}% of a core, ${format(medians.postgres, 1)}% in PostgreSQL`,
          spread: "total",
          target: "< 3%",
          met: cpu < 3,
        },
        { figure: `${format(memory)} MB, largest service`, target: "< 50 MB", met: memory < 50 },
      ];
    },
  },
];
