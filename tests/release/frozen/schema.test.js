import assert from "node:assert/strict";

import { test } from "../../harness/index.js";
import { checkFunctions, createHost } from "../checks/functions.js";
import { checkStatements } from "../checks/statements.js";
import { checkTables, readTables } from "../checks/tables.js";
import { assertNames } from "../support/breaks.js";
import { restore } from "../support/dump.js";
import { Installation } from "../support/installation.js";
import { CURRENT_BIN, releases } from "../support/releases.js";

/** Migrates the dump, and keeps what the checks need from before the migration. */
async function migrate(t, release) {
  const postern = await restore(t, release);
  const { db } = postern;
  const before = { host: await createHost(db), tables: await readTables(db) };
  await postern.cli(CURRENT_BIN, ["migrate"]);
  return { db, ...before };
}

for (const release of releases()) {
  test(`${release.name}: its dump has a row in every table and in every stage`, async (t) => {
    const { db } = await restore(t, release);
    const empty = (await readTables(db)).filter(({ rows }) => rows.length === 0);
    assert.deepEqual(empty, []);
    const stages = "unnest(enum_range(NULL::postern.stage))";
    const unused = await db.query(`SELECT ${stages} EXCEPT SELECT stage FROM postern.queue`);
    assert.deepEqual(unused.rows, []);
  });

  test(`${release.name}: migrating keeps its rows, statements, functions and grants`, async (t) => {
    const { db, host, tables } = await migrate(t, release);
    assert.deepEqual(await checkTables(tables, db), []);
    assert.deepEqual(await checkStatements(release, db), []);
    assert.deepEqual(await checkFunctions(release, db, host), []);
  });

  test(`${release.name}: a role that could emit can use channels, and no other can`, async (t) => {
    const postern = await restore(t, release);
    const { db } = postern;
    const [host, stranger] = [await db.createRole(), await db.createRole()];
    const overloads = await db.value(`SELECT string_agg(oid::regprocedure::text, ', ') FROM pg_proc
      WHERE pronamespace = 'postern'::regnamespace AND proname = 'emit'`);
    await db.query(`GRANT EXECUTE ON FUNCTION ${overloads} TO ${host.name}`);
    await postern.cli(CURRENT_BIN, ["migrate"]);

    const [granted, denied] = [await db.connect(host.url), await db.connect(stranger.url)];
    for (const type of ["text", "json", "jsonb"]) {
      const call = `SELECT postern.emit('a', '{}'::${type}, channels => '{red}')`;
      await granted.query(call);
      await assert.rejects(denied.query(call), { code: "42501" });
    }
  });

  test(`${release.name}: its statements and functions fit a new installation`, async (t) => {
    const { db } = await Installation.create(t, CURRENT_BIN);
    assert.deepEqual(await checkStatements(release, db), []);
    assert.deepEqual(await checkFunctions(release, db, await createHost(db)), []);
  });

  test(`${release.name}: a migration that changes a table or loses a row is named`, async (t) => {
    const { db, tables } = await migrate(t, release);
    await db.query(`
      ALTER TABLE postern.attempts ALTER status_code TYPE text;
      ALTER TABLE postern.usage ADD region text NOT NULL DEFAULT '';
      ALTER TABLE postern.usage ALTER region DROP DEFAULT;
      UPDATE postern.nonces SET nonce = upper(nonce);
      ALTER TABLE postern.traffic RENAME TO old_traffic;
      CREATE TABLE postern.traffic (LIKE postern.old_traffic) PARTITION BY RANGE (minute)`);
    assertNames(
      await checkTables(tables, db),
      /missing: attempts.status_code smallint/,
      /usage.region needs a value/,
      /nonces has lost or changed 1 of its rows/,
      /traffic is partitioned/,
    );
  });

  test(`${release.name}: a statement that no longer prepares or plans is named`, async (t) => {
    const { db } = await migrate(t, release);
    await db.query(`
      ALTER TABLE postern.chores RENAME bookmark TO progress;
      ALTER TABLE postern.master_keys DROP CONSTRAINT master_keys_pkey`);
    assertNames(
      await checkStatements(release, db),
      /^chore_read.sql: column "bookmark" does not exist/,
      /^master_key_choose.sql: there is no unique or exclusion constraint/,
    );
  });

  test(`${release.name}: a lost function or grant, or an ambiguous call, is named`, async (t) => {
    const { db, host } = await migrate(t, release);
    await db.query(`
      ALTER FUNCTION postern.nonce_seen RENAME TO nonce_known;
      REVOKE ALL ON FUNCTION postern.accept_nonce FROM ${host.name};
      GRANT EXECUTE ON FUNCTION postern.repeated_event TO PUBLIC;
      CREATE FUNCTION postern.emit(type text, payload text, tenant text = NULL, extra text[] = NULL)
        RETURNS text RETURN ''`);
    assertNames(
      await checkFunctions(release, db, host),
      /missing: nonce_seen\(/,
      /missing: accept_nonce\(.* executable by hosts/,
      /missing: repeated_event\(.* executable by hosts/,
      /emit\('a', '\{\}', 'acme'\).* is not unique/,
    );
  });
}
