// Gives endpoints their first deliveries, with the benchmark's payload.

import { seedDeliveries } from "../tests/harness/storage/index.js";
import { KIB, PAYLOAD_SQL, payloadTail } from "./payload.js";

/**
 * Only deliveries that are `ready` will be read, so only they have payloads of full size.
 *
 * @param {import("../tests/harness/database.js").Database} db
 * @param {string} prefix Picks the endpoints, by how their tenants' names begin.
 * @param {number} each
 * @param {import("../tests/harness/storage/seed.js").State} state
 */
export function seed(db, prefix, each, state) {
  const params = [state === "ready" ? payloadTail(KIB) : "}"];
  const payload = { sql: PAYLOAD_SQL, params, bytes: KIB };
  return seedDeliveries({ db }, { prefix, each, state, payload });
}
