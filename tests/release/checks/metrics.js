// Each service still serves the released metrics, with their types, labels and label values.

import { get, startReceiver, until } from "../../harness/index.js";
import { missing } from "../support/compare.js";
import { Installation } from "../support/installation.js";

/** The values of these labels depend on the build, or on which calls happened to be made. */
const OPEN_LABELS = ["version", "method", "code"];

/** This loop no longer exists. It could not fail, so its count was always zero. */
const RETIRED = /postern_loop_failures_total has loop=watchdog$/;

/**
 * @param {string} role
 * @param {string} page In Prometheus's text format.
 * @returns {string[]}
 */
function describeMetrics(role, page) {
  const lines = new Set();
  const buckets = new Map();
  for (const [, name, type] of page.matchAll(/^# TYPE (\S+) (\S+)$/gm)) {
    lines.add(`${role} ${name} is a ${type}`);
  }
  for (const [, sample, labels] of page.matchAll(/^(\w+)\{(.*)\} \S+$/gm)) {
    const name = sample.replace(/_(bucket|sum|count)$/, "");
    for (const [, label, value] of labels.matchAll(/(\w+)="([^"]*)"/g)) {
      if (label === "le") buckets.set(name, (buckets.get(name) ?? new Set()).add(value));
      else
        lines.add(`${role} ${name} has ${label}${OPEN_LABELS.includes(label) ? "" : `=${value}`}`);
    }
  }
  for (const [name, bounds] of buckets) lines.add(`${role} ${name} has le=${[...bounds]}`);
  return [...lines].sort();
}

/** A service makes some series only when it first does the work that they count. */
async function exercise(scope, postern) {
  const create = async (status) => {
    const { url } = await startReceiver(scope, status);
    return (await postern.createEndpoint({ url, tenant: "acme", policy: { max_attempts: 1 } })).id;
  };
  const reach = (state, count) =>
    until(async () => (await postern.deliveries({ states: [state] })).length === count, state);

  await create(200);
  await create(500);
  const [discarded, deleted] = [await create(200), await create(200)];
  for (const id of [discarded, deleted])
    await postern.call("EndpointService/PauseEndpoint", { id });
  await postern.call("EventService/Emit", { type: "a", payload: "{}", tenant: "acme" });
  await reach("DELIVERED", 1);
  // The dispatcher, admin and the sweeper each exhaust one delivery.
  await postern.call("ControlService/DiscardUnsent", { endpoint_id: discarded, confirm: true });
  await postern.call("EndpointService/DeleteEndpoint", { id: deleted });
  await reach("EXHAUSTED", 3);

  await until(async () => {
    const { chores } = await postern.call("UpkeepService/ListChores");
    return chores.some(({ name, lastSuccessAt }) => name === "prune" && lastSuccessAt);
  }, "the sweeper to prune");
  await postern.call("UpkeepService/Prune");
}

/** @returns {Promise<Record<string, string>>} The page of metrics of each service in `bin`. */
export async function scrapeMetrics(scope, bin) {
  const postern = await Installation.create(scope, bin, { chore_prune: true });
  await postern.start(bin);
  await exercise(scope, postern);

  const scrape = async ({ process }) => {
    const [, origin] = await process.logged(/metrics on (\S+)\n/);
    return (await get(`${origin}/metrics`)).body;
  };
  // The sweeper sets its gauges when it first surveys the database.
  const surveyed = /^postern_survey_timestamp_seconds [1-9]/m;
  await until(async () => surveyed.test(await scrape(postern.replica("sweeper"))), "a survey");
  const pages = postern.replicas.map(async (replica) => [replica.role, await scrape(replica)]);
  return Object.fromEntries(await Promise.all(pages));
}

/** @param {Record<string, string>} pages */
export const describePages = (pages) =>
  Object.entries(pages).flatMap(([role, page]) => describeMetrics(role, page));

/**
 * @param {import("../support/releases.js").Release} release
 * @param {Record<string, string>} pages
 */
export const checkMetrics = (release, pages) =>
  missing(
    release.lines("metrics.txt").filter((line) => !RETIRED.test(line)),
    describePages(pages),
  );
