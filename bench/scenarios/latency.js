// Times run from the call of emit(), so they include the commit.

import { ROLES, until } from "../../tests/harness/index.js";
import { allRelayed, countInFlight } from "../../tests/harness/storage/index.js";
import { PAYLOAD } from "../payload.js";
import { createEndpoints, emittedAt, PosternTrial } from "../postern.js";
import { seed } from "../seed.js";
import { compare, EMIT_ONE, format, HUNDRED, percentile } from "./scenario.js";

/** @typedef {import("./scenario.js").Scenario} Scenario */

const RATE = 1000;
const CLIENTS = 8;

/** Longer than `request_timeout`, so that hanging requests time out and are replaced meanwhile. */
const SECONDS = 20;

/**
 * Commits single events at RATE. The first twentieth warm up connections and are not timed.
 *
 * @param {PosternTrial} trial
 * @param {{seconds?: number, clients?: number}} [options]
 * @returns {Promise<import("./scenario.js").Figures>}
 */
export async function paced(trial, { seconds = SECONDS, clients = CLIENTS } = {}) {
  const each = trial.rig.scaled((seconds * RATE) / clients);
  const count = each * clients;
  let offered = 0;
  const { figures } = await trial.measure(async () => {
    offered = await trial.commit(EMIT_ONE, { each, clients, rate: RATE });
    await trial.receiver.reached(count);
  });
  const delays = [...(await trial.receiver.all(count))]
    .sort(([a], [b]) => emittedAt(a) - emittedAt(b))
    .slice(count / 20)
    .map(([id, time]) => time - emittedAt(id));
  return { p50: percentile(delays, 0.5), p99: percentile(delays, 0.99), offered, ...figures };
}

/** @type {Scenario["run"]} */
async function besideTrouble(scope, rig) {
  const hanging = rig.scaled(1000);
  const trial = await PosternTrial.start(scope, rig, {
    ...HUNDRED,
    name: "isolation",
    async add(postern) {
      const fields = (n) => ({ tenant: `hanging${n}`, policy: { breaker_threshold: 0 } });
      await createEndpoints(postern, rig.tarpit.url, hanging, fields);
      await seed(postern.db, "hanging", 1000, "waiting");
    },
  });
  // Enough for several rounds of timeouts, so that none of them runs out of work.
  await trial.db.query(
    `SELECT count(postern.emit('invoice.paid', $1::text, tenant => 'hanging' || n % $2))
     FROM generate_series(1, $2 * 16) n`,
    [PAYLOAD, hanging],
  );
  const allHang = async () =>
    (await allRelayed(trial)) && (await countInFlight(trial)).endpoints === hanging;
  await until(allHang, "every hanging endpoint to hang");
  return { ...(await paced(trial)), hanging: rig.tarpit.sockets.size };
}

/** @type {Scenario[]} */
export const LATENCY = [
  {
    name: "latency",
    title: "Emit to arrival at 1,000 a second",
    async run(scope, rig) {
      const figures = await paced(await PosternTrial.start(scope, rig, HUNDRED));
      const spent = [...ROLES, "postgres"].reduce((sum, name) => sum + figures[`cpu.${name}`], 0);
      return { ...figures, spent };
    },
    judge: ({ p50, p99, spent, offered }) => [
      { figure: `p50 ${format(p50)} ms`, spread: "p50", target: "< 15 ms", met: p50 < 15 },
      { figure: `p99 ${format(p99)} ms`, spread: "p99", target: "< 25 ms", met: p99 < 25 },
      {
        figure: `${format(spent)} µs in the services and PostgreSQL`,
        spread: "spent",
        target: "≤ 400 µs",
        met: spent <= 400,
      },
      { figure: `${format(offered)}/s offered` },
    ],
  },
  {
    name: "isolation",
    title: "The same beside 1,000 hanging endpoints and 1,000,000 in backoff",
    run: besideTrouble,
    judge: ({ p50, p99, offered, hanging }, { ratios }) => [
      { figure: `p50 ${format(p50)} ms`, spread: "p50" },
      { figure: `p99 ${format(p99)} ms`, spread: "p99" },
      ...compare(ratios("p99", "latency"), "≤", 1.5, "latency's p99"),
      { figure: `${format(offered)}/s offered, ${format(hanging)} hanging` },
    ],
  },
];
