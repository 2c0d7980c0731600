// A quiet tenant emits ten events a second beside another's trouble, and then a burst. Times run
// from the call of emit() to the arrival.

import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";

import { startReceiver, until } from "../../tests/harness/index.js";
import {
  countRunnable,
  countSettled,
  holdEndpointLock,
  holdTenants,
  refuseStep,
} from "../../tests/harness/storage/index.js";
import { PAYLOAD } from "../payload.js";
import { createEndpoints, emittedAt, eventOf, PosternTrial } from "../postern.js";
import { seed } from "../seed.js";
import { compare, format, median } from "./scenario.js";

/** @typedef {import("./scenario.js").Scenario} Scenario */

/**
 * @typedef {object} Trouble
 * @property {string} name
 * @property {string} title
 * @property {import("../postern.js").Fixture["add"]} [add] Adds to the noisy tenant, t0.
 * @property {boolean} [shared] Both tenants' events go to one endpoint.
 * @property {(trial: PosternTrial) => Promise<number>} cause Returns how many events it emitted.
 * @property {(trial: PosternTrial) => Promise<string>} [probe] Emits one of the quiet tenant's.
 */

const QUIET = { tenant: "quiet" };
const PROBES = 50;
const BURST = 5000;

/** @param {PosternTrial} trial */
const emitQuietly = ({ postern }) => postern.emit("invoice.paid", PAYLOAD, QUIET);

/**
 * @param {PosternTrial} trial
 * @param {string} tenant
 * @param {string} key
 * @returns {Promise<string>}
 */
async function emitKeyed({ postern }, tenant, key) {
  const request = { type: "invoice.paid", payload: PAYLOAD, tenant, idempotency_key: key };
  return (await postern.api.emit(request)).event_id;
}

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
async function waitOnHost({ db, scope }, statement, call) {
  await (await db.begin()).query(statement);
  let over = false;
  scope.after(() => (over = true));
  // A call ends in a timeout, or with the services.
  const caller = async () => {
    while (!over) await call().catch(() => sleep(100));
  };
  for (let i = 0; i < 100; ++i) void caller();
  return 0;
}

/**
 * @param {PosternTrial} trial
 * @param {string[]} events
 */
const delivered = (trial, events) =>
  until(
    async () => (await countSettled(trial, events)) === events.length,
    "the quiet tenant's events to be delivered",
    600_000,
  );

/**
 * @param {PosternTrial} trial
 * @returns {Promise<string[]>} The ids of the quiet tenant's events, committed at once.
 */
const emitBurst = ({ db, rig }) =>
  db.value(
    `SELECT array_agg(postern.emit('invoice.paid', $1::text, tenant => $2))
     FROM generate_series(1, $3)`,
    [PAYLOAD, QUIET.tenant, rig.scaled(BURST)],
  );

/** @type {Trouble[]} */
const TROUBLES = [
  { name: "calm", title: "A quiet tenant's events, with no other at work", cause: async () => 0 },
  {
    name: "flood",
    title: "The same, after another tenant commits 500,000",
    cause: (trial) => flood(trial, trial.rig.scaled(500_000)),
  },
  {
    name: "shared",
    title: "The same, when both go to one endpoint of all tenants",
    shared: true,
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
    // They are written all at once, so leases have yet to meet them.
    async cause(trial) {
      await until(async () => (await countRunnable(trial)) === 0, "them to be set aside", 600_000);
      return trial.rig.scaled(20_000);
    },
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
  {
    name: "keys",
    title: "The same but keyed, while 100 calls repeat a key that a host holds",
    cause: (trial) =>
      waitOnHost(
        trial,
        "SELECT postern.emit('invoice.paid', '{}'::text, tenant => 't0', idempotency_key => 'k')",
        () => emitKeyed(trial, "t0", "k"),
      ),
    probe: (trial) => emitKeyed(trial, QUIET.tenant, randomUUID()),
  },
  {
    name: "refused",
    title: "The same, while the database refuses one delivery's outcome",
    async cause(trial) {
      const { postern, rig } = trial;
      const poisoned = { tenant: "poisoned" };
      const endpoint = await postern.endpoint({ url: rig.receiver.urls.http }, poisoned);
      await refuseStep(trial, "settling", endpoint, [1]);
      await postern.emit("invoice.paid", PAYLOAD, poisoned);
      return 1;
    },
  },
];

/**
 * @param {string[]} events
 * @param {Map<string, number>} arrivals
 * @returns {number[]} How many ms each of those took to arrive.
 */
function delaysOf(events, arrivals) {
  const wanted = new Set(events);
  return [...arrivals]
    .filter(([id]) => wanted.has(eventOf(id)))
    .map(([id, time]) => time - emittedAt(id));
}

/**
 * @param {Trouble} trouble
 * @returns {Scenario["run"]}
 */
const beside =
  ({ name, add, shared = false, cause, probe = emitQuietly }) =>
  async (scope, rig) => {
    const trial = await PosternTrial.start(scope, rig, {
      name,
      tenants: 1,
      each: shared ? 0 : 1,
      async add(postern) {
        const audience = shared ? { all_tenants: true } : QUIET;
        await postern.endpoint({ url: rig.receiver.urls.http }, audience);
        await add?.(postern, rig);
      },
    });
    /** @type {string[]} */
    const probes = [];
    /** @type {string[]} */
    let burst = [];
    let others = 0;
    const { figures } = await trial.measure(async () => {
      others = await cause(trial);
      while (probes.length < rig.scaled(PROBES)) {
        probes.push(await probe(trial));
        await sleep(100);
      }
      await delivered(trial, probes);
      burst = await emitBurst(trial);
      await delivered(trial, burst);
    });
    const arrivals = await trial.accountFor(others + probes.length + burst.length);
    const delays = delaysOf(probes, arrivals);
    // The other tenant's events are not sent in full, so CPU cannot be shared out among deliveries.
    const memory = Object.entries(figures).filter(([figure]) => figure.startsWith("memory."));
    return {
      p50: median(delays),
      worst: Math.max(...delays),
      burst: (burst.length * 1000) / Math.max(...delaysOf(burst, arrivals)),
      ...Object.fromEntries(memory),
    };
  };

/** @type {Scenario[]} */
export const FAIRNESS = TROUBLES.map((trouble) => ({
  name: trouble.name,
  title: trouble.title,
  run: beside(trouble),
  judge: ({ p50, worst, burst }, { ratios }) => [
    {
      figure: `p50 ${format(p50)} ms, worst ${format(worst)} ms`,
      spread: "worst",
      target: "worst ≤ 1 s",
      met: worst <= 1000,
    },
    { figure: `a burst at ${format(burst)} a second`, spread: "burst" },
    ...(trouble.name === "calm" ? [] : compare(ratios("burst", "calm"), "≥", 0.7, "calm")),
  ],
}));
