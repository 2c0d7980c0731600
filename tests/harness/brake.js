// Stops a relay in the middle of its delete, with the locks that it has taken by then.

const BRAKES = {
  postgres: (table, when) => `
    CREATE FUNCTION brake() RETURNS trigger LANGUAGE plpgsql SET lock_timeout = 0 AS $$ BEGIN
      IF ${when} THEN PERFORM pg_advisory_xact_lock_shared(1); END IF;
      RETURN NULL;
    END $$;
    CREATE TRIGGER brake AFTER DELETE ON ${table} FOR EACH ROW EXECUTE FUNCTION brake();
    SELECT pg_advisory_lock(1)`,
  mysql: (table, when) => `
    DO get_lock(database(), 0);
    CREATE TRIGGER brake AFTER DELETE ON ${table} FOR EACH ROW
      IF ${when} THEN DO get_lock(database(), 600), release_lock(database()); END IF`,
};

/**
 * @param {import("./source.js").Source} source
 * @param {string} [when] A condition on the row `old`. Defaults to every row.
 * @returns {Promise<() => Promise<void>>} Releases the brake.
 */
export async function applyBrake({ db, dialect, table }, when = "true") {
  const session = await db.connect();
  await session.query(BRAKES[dialect.name](table, when));
  return () => session.end();
}
