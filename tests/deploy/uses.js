// What works only if a deployment gives the admin service its addresses and keys.

import assert from "node:assert/strict";
import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import { json } from "node:stream/consumers";

import { until } from "../harness/index.js";

/** @typedef {(method: string, request: object) => Promise<any>} Gateway */
/** @typedef {(...args: string[]) => Promise<any>} Cli Gives what `postern` prints with --json. */

/**
 * @param {string} origin
 * @param {string} key
 * @param {import("node:tls").ConnectionOptions} [tls]
 * @returns {Gateway}
 */
export function gateway(origin, key, tls) {
  const { request } = origin.startsWith("https:") ? https : http;
  const headers = { authorization: `Bearer ${key}`, "content-type": "application/json" };
  return async (method, body) => {
    const call = request(`${origin}/postern.v1.${method}`, { method: "POST", headers, ...tls });
    const [response] = await once(call.end(JSON.stringify(body)), "response");
    const answer = await json(response);
    assert.equal(response.statusCode, 200, `${method}: ${answer.message}`);
    return answer;
  };
}

/**
 * Claims and acknowledges one event through the gateway.
 *
 * @param {Cli} cli
 * @param {Gateway} call
 */
export async function pullOne(cli, call) {
  const pull = ["--kind", "pull", "--types", "user.joined", "--all-tenants"];
  const { id } = await cli("endpoints", "create", ...pull);
  const { eventId } = await call("EventService/Emit", { type: "user.joined", payload: "{}" });
  const { deliveries } = await call("ConsumerService/Claim", { endpointId: id, wait: "20s" });
  assert.equal(deliveries[0].eventId, eventId);
  await call("ConsumerService/Ack", { leases: [deliveries[0].lease] });
  assert.equal((await cli("deliveries", "get", deliveries[0].deliveryId)).state, "DELIVERED");
}

/**
 * Has a checkpoint signed, and verifies it.
 *
 * @param {Cli} cli
 */
export async function signAuditLog(cli) {
  await cli("audit", "checkpoint", "--environment", "default");
  const verdict = await cli("audit", "verify", "--environment", "default");
  assert.ok(Number(verdict.signed_through) > 0, JSON.stringify(verdict));
}

/**
 * Has admin's sandbox compile a schema, and the dispatcher's find that an event breaks it.
 *
 * @param {Gateway} call
 */
export async function useSandboxes(call) {
  const type = { name: "order.placed", schema: '{"required": ["total"]}', schemaMode: "WARN" };
  await call("CatalogService/SetType", { type });
  const { eventId: id } = await call("EventService/Emit", { type: type.name, payload: "{}" });
  const violation = async () => (await call("HistoryService/GetEvent", { id })).schemaViolation;
  assert.match(await until(violation), /total/);
}
