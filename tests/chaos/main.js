import { randomInt } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

import { scoped } from "../harness/index.js";
import { check, describe } from "./check.js";
import { runChaos } from "./run.js";

/** The whole history is held in memory. */
const MOST_MINUTES = 60;

const FOLDER = fileURLToPath(new URL("../../build/chaos/", import.meta.url));

const USAGE = `usage: scripts/chaos [--seed N] [--minutes M]

Runs two replicas of each service under load and faults, then checks every guarantee.
If one is broken, it fails and leaves the history under build/chaos.

  --seed N     Fixes the schedule of faults and the load. Default: a random one.
  --minutes M  How long the faults go on, up to ${MOST_MINUTES}. Default: 10.`;

function parseCommand() {
  const { values } = parseArgs({
    options: {
      seed: { type: "string", default: String(randomInt(1e9)) },
      minutes: { type: "string", default: "10" },
      help: { type: "boolean", short: "h" },
    },
  });
  const minutes = Number(values.minutes);
  if (!/^\d{1,15}$/.test(values.seed)) throw new Error("--seed: must be 1 to 15 digits");
  if (!(minutes > 0 && minutes <= MOST_MINUTES)) {
    throw new Error(`--minutes: must be above 0 and at most ${MOST_MINUTES}`);
  }
  return { help: values.help, seed: Number(values.seed), duration: minutes * 60_000 };
}

/** @param {import("./faults.js").Fault} fault */
function onFault({ name, replica, start, end }) {
  const which = /PostgreSQL|MySQL/.test(name) ? "" : ` (${replica})`;
  console.log(`${new Date(start).toISOString()} ${name}${which} for ${end - start} ms`);
}

async function main() {
  const { help, seed, duration } = parseCommand();
  if (help) return console.log(USAGE);
  console.log(`seed ${seed}`);
  await scoped(async (scope) => {
    const history = await runChaos(scope, { seed, duration, onFault });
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
