import { setTimeout as sleep } from "node:timers/promises";

import { allOf } from "../e2e/history-support.js";
import { until } from "../harness/index.js";
import {
  countLeftovers,
  countOwed,
  countReceipts,
  countStored,
  findEventsNamed,
  watchLongLeases,
} from "../harness/storage/index.js";
import { BROKER_ENDPOINTS, registerBroker } from "./brokers.js";
import { REQUEST_TIMEOUT_MS, startCluster } from "./cluster.js";
import { inflictFaults, watchForStalls } from "./faults.js";
import { registerApplications, runHosts } from "./hosts.js";
import { registerListeners } from "./listeners.js";
import { Random } from "./random.js";
import { ENDPOINTS, Receivers } from "./receivers.js";
import { countUndrained, readLedgers } from "./sources.js";

/**
 * Everything that the checks may look at.
 *
 * @typedef {object} History
 * @property {typeof ENDPOINTS} endpoints
 * @property {import("./hosts.js").Emission[]} emissions None has an unknown fate.
 * @property {number} doubted How many had one, until the database was asked.
 * @property {import("./receivers.js").Receipt[]} receipts
 * @property {import("./faults.js").Fault[]} faults
 * @property {{endpoint: string, sequence: number, start: number}[]} overdue Senders' leases that
 *   were still open after `request_timeout`, and when each began, in ms since the epoch.
 * @property {string[]} audited The emissions that have an audit entry, once for each entry.
 * @property {string[]} drained The emissions in sources that became events, once for each event.
 * @property {Record<string, number>} leftovers Rows that should be gone, by kind.
 */

/** How long the backlog may fail to shrink before it is taken to be stuck. */
const PATIENCE_MS = 45_000;

/** Waits until the sources, the outbox and the queue are empty, or have stopped shrinking. */
async function drain({ postern, sources }) {
  let [fewest, shrankAt] = [{ rows: Infinity, events: Infinity, deliveries: Infinity }, Date.now()];
  while (Date.now() - shrankAt < PATIENCE_MS) {
    const rows = (await countUndrained(sources)) + (await countReceipts(postern));
    const { events, deliveries } = await countOwed(postern);
    if (rows + events + deliveries === 0) return;
    // Each stage lengthens the next, so any one of them counts.
    if (rows < fewest.rows || events < fewest.events || deliveries < fewest.deliveries) {
      [fewest, shrankAt] = [{ rows, events, deliveries }, Date.now()];
    }
    await sleep(100);
  }
}

/** Finds the events that emissions became, and gives its id to each that the host was not told. */
async function findStored(postern, emissions) {
  const byName = new Map(emissions.map((emission) => [emission.name, emission]));
  const stored = await findEventsNamed(postern, '^\\{"name": "([^"]*)"', [...byName.keys()]);
  for (const { name, id } of stored) byName.get(name).id ??= id;
  return stored.map(({ name }) => name);
}

/**
 * An event whose host never learnt its fate was committed if it is stored, or in a source's ledger.
 * InnoDB shows a commit before it is durable, so a crash can take from the ledger what was drained.
 */
async function settleDoubts({ postern, sources }, doubted) {
  const known = new Set([...(await findStored(postern, doubted)), ...(await readLedgers(sources))]);
  for (const emission of doubted) {
    emission.fate = known.has(emission.name) ? "committed" : "rolled back";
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
 * @param {string} [options.broker] Also delivers to this broker, and crashes it.
 * @param {(postern: import("../harness/deployment.js").Deployment) => Promise<unknown>}
 *   [options.sabotage] Breaks the installation before the run begins.
 * @param {(fault: import("./faults.js").Fault) => void} [options.onFault] Called as each heals.
 * @returns {Promise<History>}
 */
export async function runChaos(scope, { seed, duration, broker, sabotage, onFault }) {
  const cluster = await startCluster(scope, broker);
  const { postern } = cluster;
  const longLeases = await watchLongLeases(postern, REQUEST_TIMEOUT_MS);
  await sabotage?.(postern);
  await registerApplications(cluster);
  const receivers = new Receivers(seed);
  const endpointNames = await receivers.register(scope, postern);
  const runListeners = await registerListeners(cluster, receivers, seed);
  const readBroker = broker && (await registerBroker(cluster, receivers));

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
  await Promise.all([drain(cluster).finally(() => end.abort()), listening]);
  if (broker) await readBroker();
  const doubted = emissions.filter(({ fate }) => fate === "unknown");
  await settleDoubts(cluster, doubted);
  const drained = await findStored(
    postern,
    emissions.filter(({ source }) => source),
  );
  const audited = await readAudited(postern);
  const leftovers = {
    ...(await countLeftovers(postern)),
    "rows in sources": await countUndrained(cluster.sources),
    "receipts for rows": await countReceipts(postern),
  };
  const overdue = nameEndpoints(await longLeases(), endpointNames);
  const { receipts } = receivers;
  return {
    endpoints: broker ? [...ENDPOINTS, ...BROKER_ENDPOINTS] : ENDPOINTS,
    emissions,
    doubted: doubted.length,
    receipts,
    faults,
    overdue,
    audited,
    drained,
    leftovers,
  };
}
