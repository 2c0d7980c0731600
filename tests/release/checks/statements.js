// Every statement of the released services still prepares and plans on a later schema.

const HEADING = "-- statement: ";

/** @returns {string} The statements as one file, without their comments. */
export function joinStatements(statements) {
  const bare = (sql) => sql.replace(/^\s*--.*\n/gm, "").trim();
  return statements.map(({ name, sql }) => `${HEADING}${name}\n${bare(sql)}\n`).join("\n");
}

function splitStatements(text) {
  const parts = text.split(HEADING).slice(1);
  if (parts.length === 0) throw new Error("there are no statements to check");
  return parts.map((part) => part.match(/^(?<name>.*)\n(?<sql>[^]*)$/).groups);
}

// Preparing finds a missing column or function. Only planning finds that ON CONFLICT has lost its
// index. Neither runs the statement.
async function plan(session, sql) {
  await session.query(`PREPARE released AS ${sql}`);
  const { rows } = await session.query(
    "SELECT cardinality(parameter_types) AS count FROM pg_prepared_statements",
  );
  const nulls = Array(rows[0].count).fill("NULL").join(", ");
  await session.query(`EXPLAIN EXECUTE released${nulls && `(${nulls})`}`);
}

/**
 * @param {import("../support/releases.js").Release} release
 * @param {import("../../harness/database.js").Database} db
 */
export async function checkStatements(release, db) {
  const session = await db.connect();
  await session.query("SET search_path = postern; SET plan_cache_mode = force_generic_plan");
  const breaks = [];
  for (const { name, sql } of splitStatements(release.text("statements.sql"))) {
    await session.query("BEGIN");
    try {
      // A LOCK cannot be prepared, and is harmless to run.
      await (sql.startsWith("LOCK ") ? session.query(sql) : plan(session, sql));
    } catch (error) {
      breaks.push(`${name}: ${error.message}`);
    }
    await session.query("ROLLBACK; DEALLOCATE ALL");
  }
  return breaks;
}
