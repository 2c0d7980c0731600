import { randomInt } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

import { run, scoped } from "../harness/index.js";
import { BROKERS } from "./brokers.js";
import { check, describe } from "./check.js";
import { runChaos } from "./run.js";

/** The whole history is held in memory. */
const MOST_MINUTES = 60;

const FOLDER = fileURLToPath(new URL("../../build/chaos/", import.meta.url));

const INSTALLER = fileURLToPath(new URL("../../scripts/install-destinations", import.meta.url));

const USAGE = `usage: scripts/chaos [--seed N] [--minutes M] [--broker B]

Runs two replicas of each service under load and faults, then checks every guarantee.
If one is broken, it fails and leaves the history under build/chaos.

  --seed N     Fixes the schedule of faults and the load. Default: a random one.
  --minutes M  How long the faults go on, up to ${MOST_MINUTES}. Default: 10.
  --broker B   Also delivers to kafka or rabbitmq, which it fetches, crashes and restarts.`;

function parseCommand() {
  const { values } = parseArgs({
    options: {
      seed: { type: "string", default: String(randomInt(1e9)) },
      minutes: { type: "string", default: "10" },
      broker: { type: "string" },
      help: { type: "boolean", short: "h" },
    },
  });
  const minutes = Number(values.minutes);
  if (!/^\d{1,15}$/.test(values.seed)) throw new Error("--seed: must be 1 to 15 digits");
  if (!(minutes > 0 && minutes <= MOST_MINUTES)) {
    throw new Error(`--minutes: must be above 0 and at most ${MOST_MINUTES}`);
  }
  const { help, broker } = values;
  if (broker !== undefined && !Object.hasOwn(BROKERS, broker)) {
    throw new Error("--broker: must be kafka or rabbitmq");
  }
  return { help, broker, seed: Number(values.seed), duration: minutes * 60_000 };
}

/** @param {import("./faults.js").Fault} fault */
function onFault({ name, replica, start, end }) {
  const which = /PostgreSQL|MySQL|broker/.test(name) ? "" : ` (${replica})`;
  console.log(`${new Date(start).toISOString()} ${name}${which} for ${end - start} ms`);
}

async function main() {
  const { help, seed, duration, broker } = parseCommand();
  if (help) return console.log(USAGE);
  if (broker) await run(INSTALLER, [broker], { timeout: 900_000 });
  console.log(`seed ${seed}`);
  await scoped(async (scope) => {
    const history = await runChaos(scope, { seed, duration, broker, onFault });
    console.log(`\n${describe(history)}`);
    if (Object.keys(check(history)).length === 0) return console.log("Every guarantee held.");
    const path = `${FOLDER}seed-${seed}.json`;
    mkdirSync(FOLDER, { recursive: true });
    writeFileSync(path, JSON.stringify(history));
    throw new Error(`seed ${seed} broke a guarantee; the history is in ${path}`);
  });
}

await main().catch((error) => {
  console.error(`chaos: ${error.message}`);
  process.exitCode = 1;
});
