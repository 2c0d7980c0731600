// What the tests of installing into other people's databases share.

import assert from "node:assert/strict";
import { join } from "node:path";

import { binary, postgresProgram, prepare, QUICK, run, suite } from "../harness/index.js";
import { Site } from "./support.js";

// Tests that each make their own installation and mostly wait, so they run side by side.
export const together = (name, declare, concurrency = 3) =>
  suite(name, async () => {}, declare, { concurrency });

// An installation in an empty database, with nothing running.
export const unmigrated = (t, { db, settings } = {}) =>
  prepare(t, { db, settings: { ...QUICK, ...settings } });

// Starts the services without running `postern migrate`.
export const started = async (t, postern) => new Site(t, await postern.start());

export async function assertDelivers(site, session) {
  const hook = await site.hook();
  const id = await site.emit({}, session);
  assert.equal((await hook.received(1))[0].json.event_id, id);
  return hook;
}

// What `postern migrate --print` writes when it is given no database.
export async function printed(t, ...flags) {
  const env = { POSTERN_DATA_DIR: t.directory() };
  return (await run(binary("postern"), ["migrate", "--print", ...flags], { env })).stdout;
}

export function psql({ url }, input, ...flags) {
  const strict = ["--no-psqlrc", "--quiet", "--set=ON_ERROR_STOP=1"];
  return run(postgresProgram("psql"), [...strict, `--dbname=${url}`, ...flags], { input });
}

export const dump = async ({ url }, ...flags) =>
  (await run(postgresProgram("pg_dump"), [`--dbname=${url}`, ...flags])).stdout;

// Copies a database into an empty one through an archive. The flags are pg_restore's.
export async function restore(t, from, to, ...flags) {
  const archive = join(t.directory(), "archive");
  await dump(from, "--format=custom", "--no-sync", `--file=${archive}`);
  const target = ["--exit-on-error", `--dbname=${to.url}`];
  await run(postgresProgram("pg_restore"), [...target, ...flags, archive]);
}

// Every definition and right, less the lines that hold pg_dump's random key.
export const schemaOf = async (db, ...flags) =>
  (await dump(db, "--schema-only", ...flags)).replace(/^\\(un)?restrict .*\n/gm, "");

export const hasSchema = async (db, name = "postern") =>
  (await db.count("pg_namespace WHERE nspname = $1", [name])) > 0;

// A role that may make the schema, and so owns what it migrates.
export async function createOwner(db) {
  const owner = await db.createRole();
  await db.query(`GRANT CREATE ON DATABASE ${db.name} TO ${owner.name}`);
  return owner;
}

export const problemsOf = async ({ api }) => (await api.getStatus()).problems.join("\n");
