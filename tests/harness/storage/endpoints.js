// Endpoints, their sealed secrets and their state.

import { hold, mustFind, storedEndpointId } from "./rows.js";

/** @import { Target } from "./rows.js" */
/** @typedef {{id: string}} Endpoint */

/**
 * Takes the lock that is needed to change what an endpoint is owed.
 *
 * @param {Target} target
 * @param {Endpoint} endpoint
 */
export const holdEndpointLock = ({ db }, endpoint) =>
  hold(db, "SELECT FROM postern.lanes WHERE endpoint_id = $1 FOR UPDATE", [
    storedEndpointId(endpoint),
  ]);

/**
 * Makes it look as if an endpoint had been failing for `interval`.
 *
 * @param {Target} target
 * @param {Endpoint} endpoint
 * @param {string} interval
 */
export const ageFailures = ({ db }, endpoint, interval) =>
  mustFind(
    db.query(
      "UPDATE postern.lanes SET failing_since = now() - $2::interval WHERE endpoint_id = $1",
      [storedEndpointId(endpoint), interval],
    ),
  );

/**
 * Makes every deletion of an endpoint so far older by `interval`.
 *
 * @param {Target} target
 * @param {string} interval
 */
export const ageDeletions = ({ db }, interval) =>
  mustFind(
    db.query(
      "UPDATE postern.endpoints SET deleted_at = deleted_at - $1::interval WHERE deleted_at IS NOT NULL",
      [interval],
    ),
  );

/**
 * @param {Target} target
 * @returns {Promise<{endpoints: number, requests: number}>} How many endpoints have a request in
 *   flight by their own count, and how many requests that makes.
 */
export async function countInFlight({ db }) {
  const { rows } = await db.query(
    `SELECT count(*)::int AS endpoints, coalesce(sum(in_flight), 0)::int AS requests
     FROM postern.lanes WHERE in_flight > 0`,
  );
  return rows[0];
}

/**
 * @param {Target} target
 * @param {Endpoint} endpoint
 * @returns {Promise<Buffer>}
 */
export const sealedSecrets = ({ db }, endpoint) =>
  db.value("SELECT secrets FROM postern.endpoints WHERE id = $1", [storedEndpointId(endpoint)]);

/**
 * @param {Target} target
 * @param {Endpoint} endpoint
 * @param {Buffer} sealed
 */
export const replaceSealedSecrets = ({ db }, endpoint, sealed) =>
  mustFind(
    db.query("UPDATE postern.endpoints SET secrets = $2 WHERE id = $1", [
      storedEndpointId(endpoint),
      sealed,
    ]),
  );

/**
 * Ends every hold without the rest of what a release does, which is to restart the time that
 * counts towards giving up.
 *
 * @param {Target} target
 */
export const forgetHolds = ({ db }) => mustFind(db.query("DELETE FROM postern.holds"));
