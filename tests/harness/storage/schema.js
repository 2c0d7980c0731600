// Earlier versions of the schema, and faults of an installation.

import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";

import { TABLE_OF } from "./tables.js";

/** @import { Target } from "./rows.js" */

const MIGRATIONS = fileURLToPath(new URL("../../../libs/common/store/migrations", import.meta.url));

/** How many migrations the first release has. */
export const FIRST_RELEASE = 8;

/** @returns {string[]} The path of each of them, in order. */
export const firstReleaseFiles = () =>
  readdirSync(MIGRATIONS)
    .filter((name) => /^\d+_\w+\.sql$/.test(name))
    .sort()
    .slice(0, FIRST_RELEASE)
    .map((name) => join(MIGRATIONS, name));

/**
 * Makes the schema as the first release's `postern migrate` does.
 *
 * @param {Target} target
 */
export async function installFirstRelease({ db }) {
  const session = await db.connect();
  await session.query(`
    CREATE SCHEMA postern;
    SET search_path = postern, pg_temp;
    CREATE TABLE migrations (name text PRIMARY KEY, applied_at timestamptz NOT NULL DEFAULT now())`);
  for (const file of firstReleaseFiles()) {
    await session.query(readFileSync(file, "utf8"));
    await session.query("INSERT INTO migrations (name) VALUES ($1)", [basename(file, ".sql")]);
  }
  await session.end();
}

/**
 * @param {Target} target
 * @returns {Promise<{name: string, checksum: string | null}[]>}
 */
export const recordedMigrations = async ({ db }) =>
  (await db.query("SELECT name, checksum FROM postern.migrations ORDER BY name")).rows;

/**
 * Takes the first release's outbox, which later migrations index, past a size.
 *
 * @param {Target} target
 * @param {number} mebibytes
 */
export const growOutbox = ({ db }, mebibytes) =>
  db.query(`
    ALTER TABLE postern.outbox ALTER last_error SET STORAGE PLAIN;
    INSERT INTO postern.outbox (event_id, since, due_at, tenant_key, last_error)
      SELECT gen_random_uuid(), now(), 'infinity', 'bulk', repeat('x', 7000)
      FROM generate_series(0, ${mebibytes} * 128);
    ALTER TABLE postern.outbox ALTER last_error SET STORAGE EXTENDED`);

/**
 * Takes from a role one right on the table of these things.
 *
 * @param {Target} target
 * @param {string} role
 * @param {string} right
 * @param {keyof TABLE_OF} thing
 * @returns {Promise<() => Promise<unknown>>} The cure.
 */
export async function revokeRight({ db }, role, right, thing) {
  const what = `${right} ON postern.${TABLE_OF[thing]}`;
  await db.query(`REVOKE ${what} FROM ${role}`);
  return () => db.query(`GRANT ${what} TO ${role}`);
}

/**
 * Makes the table of these things go missing.
 *
 * @param {Target} target
 * @param {keyof TABLE_OF} thing
 * @returns {Promise<() => Promise<unknown>>} The cure.
 */
export async function hideTable({ db }, thing) {
  await db.query(`ALTER TABLE postern.${TABLE_OF[thing]} RENAME TO hidden`);
  return () => db.query(`ALTER TABLE postern.hidden RENAME TO ${TABLE_OF[thing]}`);
}
