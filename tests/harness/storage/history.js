// Settled deliveries and their attempts.

import { mustFind, storedEndpointId, storedEventId } from "./rows.js";

/** @import { Target } from "./rows.js" */

/**
 * Gives each event a delivery that was exhausted `days` ago, after one attempt.
 *
 * @param {Target} target
 * @param {{id: string}} endpoint
 * @param {string[]} events Their ids.
 * @param {number} days
 */
export async function oldDeliveries({ db }, endpoint, events, days) {
  await db.query(
    `WITH numbered AS (
       INSERT INTO postern.sequences VALUES ($1, cardinality($2::uuid[]))
       ON CONFLICT (endpoint_id) DO UPDATE SET last = sequences.last + excluded.last RETURNING last
     ), written AS (
       INSERT INTO postern.deliveries (endpoint_id, sequence, event_id, settled_at, attempts,
                                       exhausted_reason, bare_payload, event_id_as_id)
       SELECT $1, last - cardinality($2) + n, id, now() - $3 * interval '1 day', 1, 1, false, false
       FROM numbered, unnest($2) WITH ORDINALITY AS events(id, n) RETURNING sequence
     )
     INSERT INTO postern.attempts (endpoint_id, sequence, number, duration_ms, started_at,
                                   status_code, error, response)
     SELECT $1, sequence, 1, 1, now(), 500, '', '' FROM written`,
    [storedEndpointId(endpoint), events.map(storedEventId), days],
  );
}

/**
 * Numbers an endpoint's next delivery as if it had had `count` more.
 *
 * @param {Target} target
 * @param {{id: string}} endpoint One that has had a delivery.
 * @param {number} count
 */
export const skipDeliveries = ({ db }, endpoint, count) =>
  mustFind(
    db.query("UPDATE postern.sequences SET last = last + $2 WHERE endpoint_id = $1", [
      storedEndpointId(endpoint),
      count,
    ]),
  );

/**
 * Deletes an event's delivery to one endpoint.
 *
 * @param {Target} target
 * @param {{id: string}} endpoint
 * @param {string} event Its id.
 */
export const pruneDelivery = ({ db }, endpoint, event) =>
  mustFind(
    db.query("DELETE FROM postern.deliveries WHERE endpoint_id = $1 AND event_id = $2", [
      storedEndpointId(endpoint),
      storedEventId(event),
    ]),
  );

/**
 * @param {Target} target
 * @param {string[]} events Their ids.
 * @returns {Promise<number>} How many of their deliveries are settled.
 */
export const countSettled = ({ db }, events) =>
  db.count("postern.deliveries WHERE event_id = ANY ($1) AND settled_at IS NOT NULL", [
    events.map(storedEventId),
  ]);
