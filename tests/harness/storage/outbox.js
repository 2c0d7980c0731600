// Events that are not yet fanned out, and dead letters.

import { until } from "../until.js";
import { firstColumn, hold, mustFind, storedEventId } from "./rows.js";

/** @import { Target } from "./rows.js" */

/** A query whose one value says whether every event has been relayed, for scripts that use psql. */
export const ALL_RELAYED_SQL = "SELECT NOT EXISTS (SELECT FROM postern.outbox)";

/**
 * @param {Target} target
 * @returns {Promise<boolean>}
 */
export const allRelayed = ({ db }) => db.value(ALL_RELAYED_SQL);

/**
 * @param {Target} target
 * @returns {Promise<number>} How many events have yet to be relayed, whether they are due or not.
 */
export const countUnrelayed = ({ db }) => db.count("postern.outbox");

/**
 * @param {Target} target
 * @returns {Promise<number>} How many events a relay has claimed.
 */
export const countClaimed = ({ db }) => db.count("postern.outbox WHERE claim_token IS NOT NULL");

/**
 * Claims events as a relay would, even those that are not yet due.
 *
 * @param {Target} target
 * @param {string[]} ids
 * @param {{token?: number, ago?: string}} [claim] A negative `ago` makes it last longer.
 */
export const claimEvents = ({ db }, ids, { token = 1, ago = "0" } = {}) =>
  mustFind(
    db.query(
      `UPDATE postern.outbox SET claim_token = $2, claimed_at = now() - $3::interval,
                                 due_at = NULL, since = least(since, now())
       WHERE event_id = ANY ($1)`,
      [ids.map(storedEventId), token, ago],
    ),
  );

/**
 * Makes it look as if events had been waiting for a relay since `time`.
 *
 * @param {Target} target
 * @param {Date} time
 * @param {string[]} [ids] Defaults to every event that is waiting.
 */
export const waitingSince = ({ db }, time, ids) =>
  mustFind(
    db.query(
      "UPDATE postern.outbox SET since = $1 WHERE $2::uuid[] IS NULL OR event_id = ANY ($2)",
      [time, ids?.map(storedEventId)],
    ),
  );

/**
 * Records each time that a relay gives an event back with an error.
 *
 * @param {Target} target
 * @returns {Promise<() => Promise<{event_id: string, attempts: number, waits: boolean}[]>>} Gives
 *   them so far, each with the attempts charged by then, and whether the event must wait before
 *   it can be claimed again.
 */
export async function watchSetbacks({ db }) {
  await db.query(`
    CREATE TABLE public.setbacks (number serial, setback json);
    CREATE FUNCTION public.note_setback() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
      INSERT INTO public.setbacks (setback) VALUES (json_build_object(
        'event_id', 'evt_' || replace(new.event_id::text, '-', ''),
        'attempts', new.attempts,
        'waits', coalesce(new.due_at > now(), false)));
      RETURN NULL;
    END $$;
    CREATE TRIGGER note_setback AFTER UPDATE ON postern.outbox FOR EACH ROW
      WHEN (old.claim_token IS NOT NULL AND new.claim_token IS NULL AND new.last_error <> '')
      EXECUTE FUNCTION public.note_setback()`);
  return () => firstColumn(db.query("SELECT setback FROM public.setbacks ORDER BY number"));
}

/**
 * Makes every relay wait until the test ends the transaction that this returns.
 *
 * @param {Target} target
 */
export const holdUpRelays = ({ db }) => hold(db, "LOCK postern.outbox");

/**
 * Makes a dead letter of an event that is not waiting to be relayed.
 *
 * @param {Required<Target>} target
 * @param {string} id
 * @param {Date} [time] When it died.
 */
export const makeDeadLetter = ({ db, environment }, id, time = new Date()) =>
  db.query(
    `INSERT INTO postern.dead_letters (environment, event_id, dead_at, attempts, last_error)
     VALUES ($1, $2, $3, 1, '')`,
    [environment, storedEventId(id), time],
  );

/**
 * Makes every statement that reads dead letters fail.
 *
 * @param {Target} target
 * @returns {Promise<() => Promise<unknown>>} Undoes that.
 */
export async function hideDeadLetters({ db }) {
  await db.query("ALTER TABLE postern.dead_letters RENAME TO hidden");
  return () => db.query("ALTER TABLE postern.hidden RENAME TO dead_letters");
}

/**
 * Leaves enough dead rows in the outbox for the sweeper to vacuum it.
 *
 * @param {Target} target
 * @returns {Promise<{table: string, vacuumed: () => Promise<boolean>}>}
 */
export async function bloatOutbox({ db }) {
  const [table, rows] = ["postern.outbox", 6000];
  // A connection hands in its statistics when it ends.
  const session = await db.connect();
  await session.query(`ALTER TABLE ${table} SET (autovacuum_enabled = off)`);
  await session.query(`
    INSERT INTO ${table} (event_id, since, due_at, tenant_key)
      SELECT gen_random_uuid(), now(), 'infinity', 'bloat' FROM generate_series(1, ${rows});
    DELETE FROM ${table} WHERE tenant_key = 'bloat'`);
  await session.end();
  await until(() => db.value("SELECT pg_stat_get_dead_tuples($1::regclass) >= $2", [table, rows]));
  const vacuumed = () => db.value("SELECT pg_stat_get_vacuum_count($1::regclass) > 0", [table]);
  return { table, vacuumed };
}
