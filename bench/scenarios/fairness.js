// A quiet tenant emits ten events a second beside another's trouble. Times run from the call of
// emit() to the arrival.

import { setTimeout as sleep } from "node:timers/promises";

import { startReceiver, until } from "../../tests/harness/index.js";
import { countSettled, holdEndpointLock, holdTenants } from "../../tests/harness/storage/index.js";
import { PAYLOAD } from "../payload.js";
import { createEndpoints, emittedAt, eventOf, PosternTrial } from "../postern.js";
import { seed } from "../seed.js";
import { format, median } from "./scenario.js";

/** @typedef {import("./scenario.js").Scenario} Scenario */

/**
 * @typedef {object} Trouble
 * @property {string} name
 * @property {string} title
 * @property {import("../postern.js").Fixture["add"]} [add] Adds to the noisy tenant, t0.
 * @property {(trial: PosternTrial) => Promise<number>} cause Returns how many events it emitted.
 * @property {(trial: PosternTrial) => Promise<string>} [probe] Emits one of the quiet tenant's.
 */

const QUIET = { tenant: "quiet" };

/** @param {PosternTrial} trial */
const emitQuietly = ({ postern }) => postern.emit("invoice.paid", PAYLOAD, QUIET);

/**
 * @param {PosternTrial} trial
 * @param {number} count
 */
const flood = (trial, count) => trial.emit(count, { batch: count }).then(() => count);

/**
 * Leaves a host's transaction open, with 100 calls that wait for it.
 *
 * @param {PosternTrial} trial
 * @param {string} statement
 * @param {() => Promise<unknown>} call
 */
async function waitOnHost({ db }, statement, call) {
  await (await db.begin()).query(statement);
  // They end in a timeout, or with the services.
  for (let i = 0; i < 100; ++i) call().catch(() => {});
  return 0;
}

/** @type {Trouble[]} */
const TROUBLES = [
  {
    name: "flood",
    title: "Another tenant's events, after one commits 500,000",
    cause: (trial) => flood(trial, trial.rig.scaled(500_000)),
  },
  {
    name: "wide",
    title: "The same, after one with 5,000 endpoints commits 200",
    add: (postern, rig) =>
      createEndpoints(postern, rig.receiver.urls.http, rig.scaled(5000), () => ({ tenant: "t0" })),
    cause: (trial) => flood(trial, 200),
  },
  {
    name: "held",
    title: "The same, beside 20,000 held tenants that are owed a delivery each",
    async add(postern, rig) {
      const count = rig.scaled(20_000);
      await createEndpoints(postern, rig.receiver.urls.http, count, (n) => ({
        tenant: `held${n}`,
      }));
      await holdTenants(postern, "held");
      await seed(postern.db, "held", 1, "ready");
    },
    cause: async (trial) => trial.rig.scaled(20_000),
  },
  {
    name: "due",
    title: "The same but scheduled, as 200,000 of another's fall due",
    async cause({ db, rig }) {
      const count = rig.scaled(200_000);
      await db.query(
        `SELECT count(postern.emit('invoice.paid', '{}'::text, tenant => 't0',
                                   deliver_at => now() + '1 ms'))
         FROM generate_series(1, $1)`,
        [count],
      );
      return count;
    },
    probe: ({ postern }) =>
      postern.emit("invoice.paid", PAYLOAD, { ...QUIET, deliver_at: new Date(Date.now() + 20) }),
  },
  {
    name: "locked",
    title: "The same, while an endpoint with a request out is locked",
    async cause(trial) {
      const { postern } = trial;
      let answer = (/** @type {number} */ status) => void status;
      const slow = await startReceiver(trial.scope, () => new Promise((done) => (answer = done)));
      const endpoint = await postern.endpoint(slow, { tenant: "locked" });
      await postern.emit("invoice.paid", PAYLOAD, { tenant: "locked" });
      await slow.received(1);
      await holdEndpointLock(trial, endpoint);
      answer(200);
      return 1;
    },
  },
  {
    name: "nonces",
    title: "The same, while 100 calls wait for a host's nonce",
    cause: (trial) =>
      waitOnHost(trial, "SELECT postern.accept_nonce('s', 'n')", () =>
        trial.postern.api.acceptNonce({ scope: "s", nonce: "n" }),
      ),
  },
];

/**
 * @param {Trouble} trouble
 * @returns {Scenario["run"]}
 */
const beside =
  ({ name, add, cause, probe = emitQuietly }) =>
  async (scope, rig) => {
    const trial = await PosternTrial.start(scope, rig, {
      name,
      tenants: 1,
      async add(postern) {
        await postern.endpoint({ url: rig.receiver.urls.http }, QUIET);
        await add?.(postern, rig);
      },
    });
    /** @type {Set<string>} */
    const probes = new Set();
    let others = 0;
    const { figures } = await trial.measure(async () => {
      others = await cause(trial);
      while (probes.size < rig.scaled(50)) {
        probes.add(await probe(trial));
        await sleep(100);
      }
      const done = async () => (await countSettled(trial, [...probes])) === probes.size;
      await until(done, "the quiet tenant's events to be delivered", 600_000);
    });
    const delays = [...(await trial.accountFor(others + probes.size))]
      .filter(([id]) => probes.has(eventOf(id)))
      .map(([id, time]) => time - emittedAt(id));
    // The other tenant's events are not sent in full, so CPU cannot be shared out among deliveries.
    const memory = Object.entries(figures).filter(([figure]) => figure.startsWith("memory."));
    return { p50: median(delays), worst: Math.max(...delays), ...Object.fromEntries(memory) };
  };

/** @type {Scenario[]} */
export const FAIRNESS = TROUBLES.map((trouble) => ({
  name: trouble.name,
  title: trouble.title,
  run: beside(trouble),
  judge: ({ p50, worst }) => [
    {
      figure: `p50 ${format(p50)} ms, worst ${format(worst)} ms`,
      spread: "worst",
      target: "worst ≤ 1 s",
      met: worst <= 1000,
    },
  ],
}));
