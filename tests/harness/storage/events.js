// Events and their payloads.

import { EVENT_ID, firstColumn, hold, mustFind, storedEventId } from "./rows.js";

/** @import { Target } from "./rows.js" */

/**
 * @param {Target & {schema?: string}} target Its environment confines the count.
 * @returns {Promise<number>}
 */
export const countEvents = ({ db, schema = "postern", environment }) =>
  db.count(`"${schema}".events WHERE environment = coalesce($1, environment)`, [environment]);

/**
 * @param {Target} target
 * @returns {Promise<string[]>} The id of every event, oldest first.
 */
export const storedEventIds = ({ db }) =>
  firstColumn(db.query(`SELECT ${EVENT_ID} FROM postern.events ORDER BY events.id`));

/**
 * The API masks redacted fields whether or not they are still stored. This does not.
 *
 * @param {Target} target
 * @param {string[]} ids
 * @returns {Promise<string[]>} These events' payloads, oldest first.
 */
export const storedPayloads = ({ db }, ids) =>
  firstColumn(
    db.query("SELECT payload FROM postern.events WHERE id = ANY ($1) ORDER BY id", [
      ids.map(storedEventId),
    ]),
  );

/**
 * Finds events by a name that their payloads hold.
 *
 * @param {Target} target
 * @param {string} pattern A regular expression whose group captures the name.
 * @param {string[]} names
 * @returns {Promise<{name: string, id: string}[]>} Each one that is stored.
 */
export async function findEventsNamed({ db }, pattern, names) {
  const { rows } = await db.query(
    `SELECT name, ${EVENT_ID} AS id FROM postern.events, substring(payload FROM $1::text) name
     WHERE name = ANY ($2)`,
    [pattern, names],
  );
  return rows;
}

/**
 * @param {Target} target
 * @returns {Promise<number>} How many events still have the fields that they asked to have redacted.
 */
export const countUnblanked = ({ db }) =>
  db.count("postern.events WHERE redact IS NOT NULL AND NOT blanked");

/**
 * @param {Target} target
 * @returns {Promise<number>} How many transactions stored the events that there are.
 */
export const countEmitCommits = ({ db }) =>
  db.value("SELECT count(DISTINCT xmin::text)::int FROM postern.events");

/**
 * A connection reports what it has read when it ends, so stop the reader first.
 *
 * @param {Target} target
 * @returns {Promise<number>} How many index entries have been read in search of events.
 */
export const countEventReads = ({ db }) =>
  db.value("SELECT sum(idx_tup_read)::int FROM pg_stat_user_indexes WHERE relname = 'events'");

/**
 * Writes events of the present moment that are not waiting to be relayed.
 *
 * @param {Required<Target>} target
 * @param {number} count
 * @param {{tenant?: string, type: string}} fields
 * @returns {Promise<string[]>} Their ids.
 */
export const relayedEvents = ({ db, environment }, count, { tenant = "", type }) =>
  firstColumn(
    db.query(
      `INSERT INTO postern.events (id, environment, tenant, type, payload)
       SELECT postern.new_event_id(), $1, $2, $3, '{}' FROM generate_series(1, $4)
       RETURNING ${EVENT_ID}`,
      [environment, tenant, type, count],
    ),
  );

/**
 * Writes events as if they had been emitted and relayed `days` ago.
 *
 * @param {Required<Target>} target
 * @param {number} count
 * @param {number} days
 * @param {string} [tenant]
 * @returns {Promise<string[]>} Their ids.
 */
export const oldEvents = ({ db, environment }, count, days, tenant = "") =>
  firstColumn(
    db.query(
      `INSERT INTO postern.events (id, environment, tenant, type, payload)
       SELECT (lpad(to_hex((extract(epoch FROM now() - $3 * interval '1 day') * 1e6)::bigint + n), 14, '0')
               || left(md5(random()::text), 18))::uuid, $1, $4, 'old', '{}'
       FROM generate_series(1, $2) n RETURNING ${EVENT_ID}`,
      [environment, count, days, tenant],
    ),
  );

/**
 * @param {string} statement
 * @returns {(target: Target, id: string) => Promise<void>}
 */
const onOneEvent =
  (statement) =>
  ({ db }, id) =>
    mustFind(db.query(`${statement} WHERE id = $1`, [storedEventId(id)]));

/** Deletes an event as pruning would, and leaves its deliveries. */
export const pruneEvent = onOneEvent("DELETE FROM postern.events");

/** Records that an event's redacted fields are gone. */
export const markBlanked = onOneEvent("UPDATE postern.events SET blanked = true");

/** Records that an event was discarded a moment ago. */
export const markJustDiscarded = onOneEvent("UPDATE postern.events SET discarded_at = now()");

/** Records that an event was scheduled for a moment ago. */
export const markJustDue = onOneEvent("UPDATE postern.events SET deliver_at = now()");

/**
 * Gives every event a payload of 1 MiB, which is stored uncompressed.
 *
 * @param {Target} target
 */
export const inflatePayloads = ({ db }) =>
  mustFind(
    db.query(`ALTER TABLE postern.events ALTER payload SET STORAGE EXTERNAL;
              UPDATE postern.events SET payload = repeat('1', 1 << 20)`),
  );

/**
 * @param {Target} target
 * @param {string} id
 */
export const holdEventLock = ({ db }, id) =>
  hold(db, "SELECT FROM postern.events WHERE id = $1 FOR UPDATE", [storedEventId(id)]);

/**
 * Makes every emit wait until the test ends the transaction that this returns.
 *
 * @param {Target} target
 */
export const holdUpEmits = ({ db }) => hold(db, "LOCK postern.events IN SHARE MODE");

/**
 * Makes each event of one type slow to store.
 *
 * @param {Target} target
 * @param {string} type
 * @param {number} seconds
 */
export const slowDownEmits = ({ db }, type, seconds) =>
  db.query(`
    CREATE FUNCTION public.slow_emit() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
      PERFORM pg_sleep(${seconds}); RETURN NEW; END $$;
    CREATE TRIGGER slow_emit BEFORE INSERT ON postern.events
      FOR EACH ROW WHEN (new.type = '${type}') EXECUTE FUNCTION public.slow_emit()`);
