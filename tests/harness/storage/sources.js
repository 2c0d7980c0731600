// The table that Postern installs in a source, and what it keeps about sources in its own schema.

import { hold, mustFind } from "./rows.js";

/** @import { Source } from "../source.js" */
/** @import { Target } from "./rows.js" */

/** By dialect. */
export const SOURCE_OUTBOX = { postgres: "postern.source_outbox", mysql: "postern_outbox" };

const WRITERS = {
  async postgres(source, { type, payload, ...named }, session) {
    const rest = Object.keys(named).map((name, i) => `, ${name} => $${i + 3}`);
    const sql = `SELECT postern.emit($1, $2${rest.join("")}) AS id`;
    return (await session.query(sql, [type, payload, ...Object.values(named)])).rows[0].id;
  },

  async mysql(source, fields, session) {
    const columns = Object.entries(fields).map(([name, value]) => [
      name,
      Array.isArray(value) ? JSON.stringify(value) : value,
    ]);
    await source.insert([Object.fromEntries(columns)], session);
    const sql = `SELECT event_id FROM ${source.table} WHERE position = last_insert_id()`;
    return (await session.query(sql)).rows[0].event_id;
  },
};

/**
 * @param {Source} source
 * @param {any} fields The arguments of emit(), by name.
 * @param {{query: Function}} session One in which a transaction has begun.
 * @returns {Promise<string>} The event's id.
 */
export const writeToSourceOutbox = (source, fields, session) =>
  WRITERS[source.dialect.name](source, fields, session);

/**
 * Emits an event under an id of the test's choosing.
 *
 * @param {Source} source
 * @param {string} id
 * @param {Record<string, unknown>} [fields]
 */
export const emitWithId = (source, id, fields) =>
  source.commit(async (session) => {
    if (source.dialect.name === "mysql") return source.emit({ ...fields, event_id: id }, session);
    const ids = [await source.emit(fields, session), id];
    await mustFind(
      session.query(`UPDATE ${source.table} SET event_id = $2 WHERE event_id = $1`, ids),
    );
  });

/**
 * @param {Target} target
 * @returns {Promise<number>} How many rows Postern remembers having stored.
 */
export const countReceipts = ({ db }) =>
  db.value("SELECT coalesce(sum(length(receipts)), 0)::int / 16 FROM postern.sources");

/**
 * Makes a relay wait, with the rows that it has read, until the test ends the transaction that this
 * returns. No lock timeout ends the wait.
 *
 * @param {Target} target
 */
export async function holdUpIntake({ db }) {
  await db.query(`
    CREATE FUNCTION public.hold_intake() RETURNS trigger LANGUAGE plpgsql SET lock_timeout = 0 AS $$ BEGIN
      PERFORM pg_advisory_xact_lock_shared(1); RETURN new; END $$;
    CREATE TRIGGER hold_intake BEFORE INSERT ON postern.events
      FOR EACH ROW WHEN (new.source IS NOT NULL) EXECUTE FUNCTION public.hold_intake()`);
  return hold(db, "SELECT pg_advisory_xact_lock(1)");
}

/**
 * Makes it look as if a relay had last tried a source `interval` ago.
 *
 * @param {Target} target
 * @param {{name: string}} source
 * @param {string} interval
 */
export const ageSource = ({ db }, { name }, interval) =>
  mustFind(
    db.query("UPDATE postern.sources SET seen_at = now() - $2::interval WHERE name = $1", [
      name,
      interval,
    ]),
  );
