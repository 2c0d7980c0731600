import { setTimeout as sleep } from "node:timers/promises";

import { PosternTrial } from "../postern.js";
import { BATCH } from "../trial.js";
import { format, HUNDRED } from "./scenario.js";

const PERIOD_MS = 10_000;
const HELD_PERIODS = 30;
const RECOVERY_PERIODS = 18;

/** The share of the first rate that counts as full speed. */
const RECOVERED = 0.9;

/** The share of it that should be left when the snapshot is at its oldest. */
const KEPT = 0.6;

/** How far emits may run ahead of arrivals: enough to keep every stage busy. */
const LEAD = 10 * BATCH;

/**
 * Emits as fast as events are delivered.
 *
 * @param {PosternTrial} trial
 * @param {number} periods
 * @returns {Promise<number>} Arrivals a second.
 */
async function load(trial, periods) {
  const [start, before] = [Date.now(), trial.receiver.count()];
  while (Date.now() - start < trial.rig.scaled(periods * PERIOD_MS)) {
    await (trial.emitted - trial.receiver.count() < LEAD ? trial.emit(BATCH) : sleep(50));
  }
  return ((trial.receiver.count() - before) * 1000) / (Date.now() - start);
}

/**
 * An open snapshot keeps vacuum from removing the rows that the queues have finished with.
 *
 * @type {import("./scenario.js").Scenario}
 */
export const SNAPSHOT = {
  name: "snapshot",
  title: "A snapshot held open for 5 minutes under load",
  runs: 1,

  async run(scope, rig) {
    const trial = await PosternTrial.start(scope, rig, HUNDRED);
    const holder = await trial.db.connect();
    const rates = { before: 0, held: 0, heldLast: 0, after: 0, seconds: 0 };
    const { figures } = await trial.measure(async () => {
      await load(trial, 0.5);
      rates.before = await load(trial, 2);

      await holder.query("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1");
      const early = await load(trial, HELD_PERIODS - 2);
      rates.heldLast = await load(trial, 2);
      rates.held = (early * (HELD_PERIODS - 2) + rates.heldLast * 2) / HELD_PERIODS;
      await holder.query("COMMIT");

      const released = Date.now();
      for (let i = 0; i < RECOVERY_PERIODS; i++) {
        rates.after = await load(trial, 1);
        if (rates.after >= RECOVERED * rates.before) break;
      }
      rates.seconds = (Date.now() - released) / 1000;
      await trial.receiver.reached(trial.emitted);
    });
    await trial.receiver.all(trial.emitted);
    return { ...rates, ...figures };
  },

  judge: ({ before, held, heldLast, after, seconds }) => [
    { figure: `${format(before)}/s before`, spread: "before" },
    { figure: `${format(held)}/s held, ${format(heldLast)}/s at the end`, spread: "held" },
    {
      figure: `${format(heldLast / before, 2)}× before, at the end`,
      target: `≥ ${KEPT}×`,
      met: before > 0 ? heldLast >= KEPT * before : undefined,
    },
    {
      figure: `${format(after)}/s within ${format(seconds)} s of release`,
      spread: "after",
      target: `≥ ${RECOVERED}× before`,
      met: before > 0 ? after >= RECOVERED * before : undefined,
    },
  ],
};
