// What the dump still owes is delivered as the released build delivered it: with the same bytes,
// the same headers, the same order within an ordering key, and signatures by the old secrets.

import { until } from "../../harness/index.js";
import { differences, without } from "../support/compare.js";
import { failingSchemes } from "./signatures.js";

/** These headers differ on each attempt, or belong to the connection or the build. */
const VARYING = /signature|timestamp$|^(host|user-agent|accept|accept-encoding)$/;

const pathOf = (url) => new URL(url).pathname;

/** Undoes everything in the dump that keeps work back. */
async function releaseWork(postern) {
  const { holds } = await postern.call("ControlService/ListHolds");
  for (const { scope, tenant } of holds) {
    await postern.call("ControlService/ReleaseHold", { scope, tenant });
  }
  const { endpoints } = await postern.call("EndpointService/ListEndpoints");
  for (const { id, status, health } of endpoints) {
    if (status === "PAUSED") await postern.call("EndpointService/ResumeEndpoint", { id });
    if (health?.gone) await postern.call("EndpointService/ResetEndpointHealth", { id });
  }
  const { deadLetters } = await postern.call("DeadLetterService/ListDeadLetters");
  for (const { eventId } of deadLetters) {
    await postern.call("DeadLetterService/RequeueDeadLetter", { event_id: eventId });
  }
  return endpoints;
}

/**
 * Runs the services of `bin` on a restored dump until it owes nothing.
 *
 * @returns {Promise<{webhooks: any[], claims: any[]}>} What receivers and listeners were given.
 */
export async function finishDeliveries(postern, bin, receiver) {
  await postern.start(bin);
  const pulled = (await releaseWork(postern)).filter(({ kind }) => kind === "PULL");
  const claims = [];
  await until(async () => {
    for (const { id } of pulled) {
      const request = { endpoint_id: id, limit: 100, wait: "0.05s" };
      const { deliveries = [] } = await postern.call("ConsumerService/Claim", request);
      const leases = deliveries.map(({ lease }) => lease);
      if (leases.length > 0) await postern.call("ConsumerService/Ack", { leases });
      claims.push(...without(deliveries, ["lease"]));
    }
    return postern.isIdle();
  }, "the dump's work to be delivered");
  const webhooks = receiver.requests.map(({ method, path, headers, text }) => ({
    method,
    path,
    headers,
    body: text,
  }));
  return { webhooks, claims };
}

/** Puts deliveries in an order that does not depend on timing, and drops the varying headers. */
export function describeDeliveries({ webhooks, claims }, endpoints) {
  const ordered = endpoints.filter((it) => it.ordered).map(({ url }) => pathOf(url));
  // The sort is stable, so an ordered endpoint's webhooks stay in the order of their arrival.
  const keyOf = ({ path, body }) => (ordered.includes(path) ? path : `${path} ${body}`);
  const by = (key) => (a, b) => Number(key(a) > key(b)) - Number(key(a) < key(b));
  const steady = (headers) => Object.entries(headers).filter(([name]) => !VARYING.test(name));
  return [
    ...[...webhooks]
      .sort(by(keyOf))
      .map((webhook) => ({ ...webhook, headers: Object.fromEntries(steady(webhook.headers)) })),
    ...[...claims].sort(by((claim) => claim.deliveryId)).map((claim) => ({ path: "pull", claim })),
  ];
}

/**
 * @param {import("../support/releases.js").Release} release
 * @param {Awaited<ReturnType<typeof finishDeliveries>>} delivered
 */
export function checkDeliveries(release, delivered) {
  const endpoints = release.records("endpoints.jsonl");
  const released = release.records("deliveries.jsonl");
  const current = describeDeliveries(delivered, endpoints);
  const breaks = [];
  for (const path of new Set([...released, ...current].map((it) => it.path))) {
    const at = (deliveries) => deliveries.filter((it) => it.path === path);
    breaks.push(...differences(at(released), at(current), path));
  }
  for (const webhook of delivered.webhooks) {
    const endpoint = endpoints.find(({ url }) => url && pathOf(url) === webhook.path);
    for (const scheme of endpoint ? failingSchemes(endpoint, webhook) : []) {
      breaks.push(`${webhook.path} has no valid ${scheme} signature`);
    }
  }
  return breaks;
}
