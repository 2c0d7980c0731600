// Ways to make the writing of deliveries go wrong.

/** @import { Target } from "./rows.js" */

/**
 * Makes the fan-out of every event of type `poison` fail. The error's detail quotes the payload,
 * as PostgreSQL's own errors can.
 *
 * @param {Target} target
 * @param {string} [message] The error's.
 * @returns {Promise<() => Promise<unknown>>} The cure.
 */
export async function poison({ db }, message = "this event is poison") {
  await db.query(`
    CREATE FUNCTION public.poison() RETURNS trigger LANGUAGE plpgsql AS $$
    DECLARE
      poisoned text := (SELECT payload FROM postern.events WHERE id = NEW.event_id AND type = 'poison');
    BEGIN
      IF poisoned IS NOT NULL THEN RAISE '${message}' USING DETAIL = poisoned; END IF;
      RETURN NEW;
    END $$;
    CREATE TRIGGER poison BEFORE INSERT ON postern.deliveries
      FOR EACH ROW EXECUTE FUNCTION public.poison()`);
  return () => db.query("DROP FUNCTION public.poison CASCADE");
}

/**
 * Makes each endpoint's delivery with this sequence vanish on its way into the queue.
 *
 * @param {Target} target
 * @param {number} sequence
 */
export const loseDeliveries = ({ db }, sequence) =>
  db.query(`
    CREATE FUNCTION public.lose_row() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
    CREATE TRIGGER lose_row BEFORE INSERT ON postern.queue
      FOR EACH ROW WHEN (new.sequence = ${sequence}) EXECUTE FUNCTION public.lose_row()`);

/**
 * Makes whoever queues a delivery wait at that point, with all the locks that it has by then.
 *
 * @param {Target} target
 * @returns {Promise<import("pg").Client>} A transaction. They go on when the test ends it.
 */
export async function holdUpQueueing({ db }) {
  const session = await db.begin();
  await session.query("SELECT pg_advisory_xact_lock(1)");
  await db.query(`
    CREATE FUNCTION public.stall() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
      PERFORM pg_advisory_xact_lock(1); RETURN NEW; END $$;
    CREATE TRIGGER stall BEFORE INSERT ON postern.queue FOR EACH ROW EXECUTE FUNCTION public.stall()`);
  return session;
}
