// Stops a relay between its two commits: its events are stored, and the source keeps their rows.

import { until } from "./until.js";

// A refusal undoes its own statement, so each dialect counts them where no transaction reaches.
const VALVES = {
  postgres: {
    fit: (table, change) => `
      CREATE TABLE valve (shut boolean);
      CREATE SEQUENCE refusals;
      CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER AS $$ BEGIN
        IF NOT EXISTS (SELECT FROM public.valve) THEN RETURN NULL; END IF;
        PERFORM nextval('public.refusals');
        RAISE 'the valve is shut';
      END $$;
      CREATE TRIGGER refuse AFTER ${change} ON ${table} FOR EACH ROW EXECUTE FUNCTION refuse()`,
    refusals: "refusals, generate_series(1, last_value) WHERE is_called",
  },
  mysql: {
    fit: (table, change) => `
      CREATE TABLE valve (shut boolean) ENGINE MEMORY;
      CREATE TABLE refusals (refused boolean) ENGINE MEMORY;
      CREATE TRIGGER refuse AFTER ${change} ON ${table} FOR EACH ROW
        IF EXISTS (SELECT 1 FROM valve) THEN
          INSERT INTO refusals VALUES (true);
          SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = 'the valve is shut';
        END IF`,
    refusals: "refusals",
  },
};

/**
 * @typedef {object} Valve
 * @property {() => Promise<unknown>} shut The source refuses to delete or mark its rows.
 * @property {() => Promise<unknown>} open
 * @property {(timeout?: number) => Promise<void>} met Waits for one more refusal.
 */

/**
 * @param {import("./source.js").Source} source
 * @returns {Promise<Valve>} An open one.
 */
export async function fitValve({ db, dialect, table, entry }) {
  const { fit, refusals } = VALVES[dialect.name];
  await db.query(fit(table, entry.columns?.processed ? "UPDATE" : "DELETE"));
  let seen = 0;
  return {
    async shut() {
      seen = await db.count(refusals);
      await db.query("INSERT INTO valve VALUES (true)");
    },
    open: () => db.query("DELETE FROM valve"),
    async met(timeout) {
      const more = async () => (await db.count(refusals)) > seen;
      await until(more, `${entry.name} to refuse a relay`, timeout);
      seen = await db.count(refusals);
    },
  };
}
