// Deliveries that are still owed.

import { firstColumn, mustFind, storedEndpointId, storedEventId } from "./rows.js";

/** @import { Target } from "./rows.js" */
/** @typedef {Target & {id?: string}} Owner An endpoint's `id` confines it further. */

/**
 * Changes what an endpoint, an environment or the installation is owed. Like every writer, it
 * locks the endpoints' state first.
 *
 * @param {Owner} owner
 * @param {string} assignment
 * @param {string} [condition]
 */
function changeOwed({ db, environment, id }, assignment, condition = "true") {
  const conditions = [
    environment ? `split_part(tenant_key, '/', 1) = '${environment}'` : "true",
    id ? `endpoint_id = ${storedEndpointId({ id })}` : "true",
  ];
  const endpoints = `SELECT endpoint_id FROM postern.lanes WHERE ${conditions.join(" AND ")}`;
  return mustFind(
    db.query(`${endpoints} ORDER BY endpoint_id FOR UPDATE;
      UPDATE postern.queue SET ${assignment} WHERE ${condition} AND endpoint_id IN (${endpoints})`),
  );
}

/**
 * Makes it look as if the owed deliveries had been queued `interval` ago.
 *
 * @param {Owner} owner
 * @param {string} interval
 */
export const ageDeliveries = (owner, interval) =>
  changeOwed(owner, `queued_at = now() - interval '${interval}'`);

/**
 * Brings the end of each lease closer by `interval`.
 *
 * @param {Owner} owner
 * @param {string} interval
 */
export const ageLeases = (owner, interval) =>
  changeOwed(owner, `lease_ends_at = lease_ends_at - interval '${interval}'`, "stage = 'leased'");

/**
 * Makes it look as if each retry had been due for `interval`.
 *
 * @param {Owner} owner
 * @param {string} interval
 */
export const makeRetriesOverdue = (owner, interval) =>
  changeOwed(owner, `due_at = now() - interval '${interval}'`, "stage = 'waiting'");

/**
 * Makes the deliveries that have an expiry reach it now.
 *
 * @param {Owner} owner
 */
export const expireDeliveries = (owner) =>
  changeOwed(owner, "expires_at = now()", "expires_at IS NOT NULL");

/**
 * @param {Target} target
 * @returns {Promise<number>}
 */
export const countDueRetries = ({ db }) => db.count("postern.queue WHERE due_at < now()");

/**
 * Counts both at one moment, so an event that is being fanned out is not missed.
 *
 * @param {Target} target
 * @returns {Promise<{events: number, deliveries: number}>} What is left to relay, and to settle.
 */
export async function countOwed({ db }) {
  const { rows } = await db.query(`SELECT (SELECT count(*)::int FROM postern.outbox) AS events,
                                          (SELECT count(*)::int FROM postern.queue) AS deliveries`);
  return rows[0];
}

/**
 * @param {Target & {schema: string}} target
 * @returns {Promise<boolean>} Whether no event is left to relay and no delivery is unsettled.
 */
export const nothingOwed = ({ db, schema }) =>
  db.value(`SELECT NOT EXISTS (SELECT FROM "${schema}".outbox)
               AND NOT EXISTS (SELECT FROM "${schema}".queue)`);

/**
 * @param {Target} target
 * @param {string[]} arrived The ids of events.
 * @returns {Promise<number>} How many events are among those or are still owed.
 */
export const countArrivedOrOwed = ({ db }, arrived) =>
  db.count(
    `(SELECT unnest($1::uuid[]) UNION SELECT event_id FROM postern.outbox
      UNION SELECT event_id FROM postern.queue) found`,
    [`{${arrived.map(storedEventId)}}`],
  );

/**
 * @param {Required<Target>} target
 * @returns {Promise<string[]>} When each open lease of its environment ends, to the microsecond.
 */
export const leaseEnds = ({ db, environment }) =>
  firstColumn(
    db.query(
      `SELECT lease_ends_at::text FROM postern.queue JOIN postern.lanes USING (endpoint_id)
       WHERE stage = 'leased' AND split_part(tenant_key, '/', 1) = $1 ORDER BY endpoint_id, sequence`,
      [environment],
    ),
  );

const LEFTOVERS = {
  "claimed events": "postern.outbox WHERE claim_token IS NOT NULL",
  "unclaimed events": "postern.outbox WHERE claim_token IS NULL",
  "dead letters": "postern.dead_letters",
  "leased deliveries": "postern.queue WHERE stage = 'leased'",
  "queued deliveries": "postern.queue WHERE stage <> 'leased'",
  "unsettled deliveries": "postern.deliveries WHERE settled_at IS NULL",
  "exhausted deliveries": "postern.deliveries WHERE exhausted_reason IS NOT NULL",
  "endpoints that count work": "postern.lanes WHERE owed + ready + in_flight > 0",
};

/**
 * @param {Target} target
 * @returns {Promise<Record<keyof LEFTOVERS, number>>} All are zero once every event has arrived.
 */
export async function countLeftovers({ db }) {
  const leftovers = /** @type {Record<keyof LEFTOVERS, number>} */ ({});
  for (const [kind, rows] of Object.entries(LEFTOVERS)) leftovers[kind] = await db.count(rows);
  return leftovers;
}

/**
 * Records each lease that stays open for `ms` or longer.
 *
 * @param {Target} target
 * @param {number} ms
 * @returns {Promise<() => Promise<{endpoint_id: string, sequence: number, leased_at: Date}[]>>}
 *   Gives those that have ended so far.
 */
export async function watchLongLeases({ db }, ms) {
  await db.query(`
    CREATE TABLE public.long_leases (endpoint_id text, sequence integer, leased_at timestamptz);
    CREATE FUNCTION public.note_long_lease() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
      INSERT INTO public.long_leases
      VALUES ('ep_' || lpad(to_hex(old.endpoint_id), 16, '0'), old.sequence, old.leased_at);
      RETURN NULL;
    END $$;
    CREATE TRIGGER note_long_lease AFTER UPDATE OR DELETE ON postern.queue FOR EACH ROW
      WHEN (old.stage = 'leased' AND clock_timestamp() - old.leased_at >= '${ms} ms')
      EXECUTE FUNCTION public.note_long_lease()`);
  return async () => (await db.query("TABLE public.long_leases")).rows;
}
