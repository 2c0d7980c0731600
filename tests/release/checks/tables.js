// A migration only adds to the released tables. These are the breaks that preparing a statement
// does not show: a changed type, a new column that an INSERT must fill, partitions, and lost data.

import { missing } from "../support/compare.js";

const COLUMNS = `
  SELECT relname AS table, attname AS column, format_type(atttypid, atttypmod) AS type,
         attnotnull AND NOT atthasdef AND attidentity = '' AS required, relkind = 'p' AS partitioned
  FROM pg_class JOIN pg_attribute ON attrelid = pg_class.oid
  WHERE relnamespace = 'postern'::regnamespace AND relkind IN ('r', 'p')
    AND attnum > 0 AND NOT attisdropped
  ORDER BY relname, attnum`;

async function rowsOf(db, table, columns) {
  const list = columns.map(({ column }) => `"${column}"`).join(", ");
  const { rows } = await db.query(`SELECT ROW(${list})::text AS row FROM postern."${table}"`);
  return rows.map(({ row }) => row);
}

/** @returns {Promise<{table: string, columns: any[], rows: string[]}[]>} */
export async function readTables(db) {
  const { rows: all } = await db.query(COLUMNS);
  const tables = [];
  for (const table of new Set(all.map((column) => column.table))) {
    const columns = all.filter((column) => column.table === table);
    tables.push({ table, columns, rows: await rowsOf(db, table, columns) });
  }
  return tables;
}

function checkColumns(table, released, current) {
  const describe = ({ column, type }) => `${table}.${column} ${type}`;
  const breaks = missing(released.map(describe), current.map(describe));
  if (current[0]?.partitioned) breaks.push(`${table} is partitioned`);
  // The released build finds nothing to migrate in a later schema, so it never writes this table.
  if (table === "migrations") return breaks;
  for (const { column, required } of current) {
    if (required && !released.some((it) => it.column === column && it.required)) {
      breaks.push(`${table}.${column} needs a value that the released build does not give`);
    }
  }
  return breaks;
}

/**
 * @param {Awaited<ReturnType<typeof readTables>>} released As they were before the migration.
 * @param {import("../../harness/database.js").Database} db
 */
export async function checkTables(released, db) {
  const { rows: all } = await db.query(COLUMNS);
  const breaks = [];
  for (const { table, columns, rows } of released) {
    const current = all.filter((column) => column.table === table);
    const changes = checkColumns(table, columns, current);
    breaks.push(...changes);
    if (changes.length > 0) continue;
    const lost = missing(rows, await rowsOf(db, table, columns)).length;
    if (lost > 0) breaks.push(`${table} has lost or changed ${lost} of its rows`);
  }
  return breaks;
}
