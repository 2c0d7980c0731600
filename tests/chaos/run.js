import { setTimeout as sleep } from "node:timers/promises";

import { allOf } from "../e2e/history-support.js";
import { until } from "../harness/index.js";
import {
  countLeftovers,
  countOwed,
  countStored,
  findEventsNamed,
  watchLongLeases,
} from "../harness/storage/index.js";
import { REQUEST_TIMEOUT_MS, startCluster } from "./cluster.js";
import { inflictFaults, watchForStalls } from "./faults.js";
import { registerApplications, runHosts } from "./hosts.js";
import { registerListeners } from "./listeners.js";
import { Random } from "./random.js";
import { Receivers } from "./receivers.js";

/**
 * Everything that the checks may look at.
 *
 * @typedef {object} History
 * @property {import("./hosts.js").Emission[]} emissions None has an unknown fate.
 * @property {number} doubted How many had one, until the database was asked.
 * @property {import("./receivers.js").Receipt[]} receipts
 * @property {import("./faults.js").Fault[]} faults
 * @property {{endpoint: string, sequence: number, start: number}[]} overdue Senders' leases that
 *   were still open after `request_timeout`, and when each began, in ms since the epoch.
 * @property {string[]} audited The emissions that have an audit entry, once for each entry.
 * @property {Record<string, number>} leftovers Rows that should be gone, by kind.
 */

/** How long the backlog may fail to shrink before it is taken to be stuck. */
const PATIENCE_MS = 45_000;

/** Waits until the outbox and the queue are empty, or have stopped shrinking. */
async function drain(postern) {
  let [fewest, shrankAt] = [{ events: Infinity, deliveries: Infinity }, Date.now()];
  while (Date.now() - shrankAt < PATIENCE_MS) {
    const { events, deliveries } = await countOwed(postern);
    if (events + deliveries === 0) return;
    // Fan-out lengthens the queue, so the outbox is compared first.
    if (events < fewest.events || deliveries < fewest.deliveries) {
      [fewest, shrankAt] = [{ events, deliveries }, Date.now()];
    }
    await sleep(100);
  }
}

/** An event whose host never learnt its fate was committed if and only if it is stored. */
async function settleDoubts(postern, doubted) {
  const names = doubted.map(({ name }) => name);
  const stored = await findEventsNamed(postern, '^\\{"name": "([^"]*)"', names);
  for (const emission of doubted) {
    emission.fate = stored.has(emission.name) ? "committed" : "rolled back";
    emission.id ??= stored.get(emission.name);
  }
}

/** Waits for the hosts' audit entries to be chained. Throws unless the chains verify. */
async function readAudited(postern) {
  const unchained = async () => (await countStored(postern, "unchainedEntries"))[0];
  await until(async () => (await unchained()) === 0, "audit entries to be chained");
  await postern.cli(["audit", "verify"]);
  const entries = await allOf(postern.api.listAuditEntries, { action: "emit", page_size: 500 });
  return entries.map(({ actor }) => actor);
}

function nameEndpoints(leases, endpointNames) {
  return leases
    .filter(({ endpoint_id }) => endpoint_id in endpointNames)
    .map(({ endpoint_id, sequence, leased_at }) => ({
      endpoint: endpointNames[endpoint_id],
      sequence,
      start: leased_at.getTime(),
    }));
}

/**
 * Runs Postern under load and faults, lets it recover unaided, and returns what happened. The seed
 * fixes the schedule of faults and each actor's choices, but not how the processes interleave.
 *
 * @param {import("../harness/scope.js").Scope} scope
 * @param {object} options
 * @param {number} options.seed
 * @param {number} options.duration Of the faults, in ms.
 * @param {(postern: import("../harness/deployment.js").Deployment) => Promise<unknown>}
 *   [options.sabotage] Breaks the installation before the run begins.
 * @param {(fault: import("./faults.js").Fault) => void} [options.onFault] Called as each heals.
 * @returns {Promise<History>}
 */
export async function runChaos(scope, { seed, duration, sabotage, onFault }) {
  const cluster = await startCluster(scope);
  const { postern } = cluster;
  const longLeases = await watchLongLeases(postern, REQUEST_TIMEOUT_MS);
  await sabotage?.(postern);
  await registerApplications(cluster);
  const receivers = new Receivers(seed);
  const endpointNames = await receivers.register(scope, postern);
  const runListeners = await registerListeners(cluster, receivers, seed);

  const faults = [];
  const record = (fault) => {
    faults.push(fault);
    onFault?.(fault);
  };
  watchForStalls(scope, record);
  const [calm, end] = [new AbortController(), new AbortController()];
  const listening = runListeners(calm.signal, end.signal);
  // A listener's error is thrown below, once the faults have healed.
  listening.catch(() => {});
  scope.after(() => [calm, end].forEach((controller) => controller.abort()));
  const outcomes = await Promise.allSettled([
    runHosts(cluster, seed, calm.signal),
    receivers.misbehave(calm.signal),
    inflictFaults(cluster, new Random(seed, "faults"), duration, record).finally(() =>
      calm.abort(),
    ),
  ]);
  for (const outcome of outcomes) if (outcome.status === "rejected") throw outcome.reason;
  const emissions = outcomes[0].value;

  await Promise.all(postern.services.map((service) => service.ready()));
  await Promise.all([drain(postern).finally(() => end.abort()), listening]);
  const doubted = emissions.filter(({ fate }) => fate === "unknown");
  await settleDoubts(postern, doubted);
  const audited = await readAudited(postern);
  const leftovers = await countLeftovers(postern);
  const overdue = nameEndpoints(await longLeases(), endpointNames);
  const { receipts } = receivers;
  return { emissions, doubted: doubted.length, receipts, faults, overdue, audited, leftovers };
}
