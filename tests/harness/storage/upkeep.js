// Chore runs, pruning and the services' heartbeats.

import { mustFind } from "./rows.js";

/** @import { Target } from "./rows.js" */

/**
 * Makes it look as if the latest heartbeats had come `interval` ago.
 *
 * @param {Target} target
 * @param {string} interval
 * @param {string} [role] Defaults to every service.
 */
export const ageHeartbeats = ({ db }, interval, role) =>
  mustFind(
    db.query(
      `UPDATE postern.sightings SET seen_at = now() - $1::interval,
         stamped_at = stamped_at + (now() - $1::interval - seen_at), earlier_at = earlier_at - $1::interval
       WHERE service = coalesce($2, service)`,
      [interval, role],
    ),
  );

/**
 * Makes it look as if services had last met a fault of the installation `interval` ago.
 *
 * @param {Target} target
 * @param {string} interval
 */
export const ageFaults = ({ db }, interval) =>
  mustFind(
    db.query(
      "UPDATE postern.sightings SET fault_at = now() - $1::interval WHERE fault_at IS NOT NULL",
      [interval],
    ),
  );

/**
 * Writes a heartbeat as the first release does.
 *
 * @param {Target} target
 * @param {string} role
 */
export const beatAsFirstRelease = ({ db }, role) =>
  db.query(
    `INSERT INTO postern.sightings (service, seen_at) VALUES ($1, now())
     ON CONFLICT (service) DO UPDATE SET seen_at = excluded.seen_at`,
    [role],
  );

/**
 * Makes it look as if a chore had last succeeded `interval` ago.
 *
 * @param {Target} target
 * @param {string} chore
 * @param {string} interval
 */
export const ageChoreRun = ({ db }, chore, interval) =>
  mustFind(
    db.query("UPDATE postern.chores SET succeeded_at = now() - $2::interval WHERE name = $1", [
      chore,
      interval,
    ]),
  );

/**
 * Makes it look as if no chore had ever run.
 *
 * @param {Target} target
 */
export const forgetChoreRuns = ({ db }) => mustFind(db.query("DELETE FROM postern.chores"));

/**
 * @param {Target} target
 * @param {string} chore
 * @returns {Promise<Date | undefined>} When it last succeeded, unless a run is under way.
 */
export const finishedChoreRun = ({ db }, chore) =>
  db.value("SELECT succeeded_at FROM postern.chores WHERE name = $1 AND bookmark = ''", [chore]);

/**
 * Makes each event slow to prune, and notices if two transactions prune events at once.
 *
 * @param {Target} target
 * @param {number} seconds
 * @returns {Promise<() => Promise<number>>} Counts the times that they have.
 */
export async function slowDownPruning({ db }, seconds) {
  await db.query(`
    CREATE TABLE public.clashes ();
    CREATE FUNCTION public.slow_prune() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
      IF NOT pg_try_advisory_xact_lock(1) THEN INSERT INTO public.clashes DEFAULT VALUES; END IF;
      PERFORM pg_sleep(${seconds}); RETURN OLD; END $$;
    CREATE TRIGGER slow_prune BEFORE DELETE ON postern.events
      FOR EACH ROW EXECUTE FUNCTION public.slow_prune()`);
  return () => db.count("public.clashes");
}

/**
 * Stores the answers of calls that had an idempotency key, as if they were made `interval` ago.
 *
 * @param {Target} target
 * @param {number} count
 * @param {string} interval
 */
export const oldAnswers = ({ db }, count, interval) =>
  db.query(
    `INSERT INTO postern.answers (began_at, token, applied, identity, request, tenant_key, answer)
     SELECT now() - $2::interval, 0, true, uuid_send(gen_random_uuid()), '', 'default/', ''
     FROM generate_series(1, $1)`,
    [count, interval],
  );

/**
 * Makes it look as if no sweeper had recorded its retentions for `interval`.
 *
 * @param {Target} target
 * @param {string} interval
 */
export const ageRetentions = ({ db }, interval) =>
  mustFind(
    db.query("UPDATE postern.retentions SET recorded_at = now() - $1::interval", [interval]),
  );
