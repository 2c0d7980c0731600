// A schema that a team makes with its own tools is the one that `postern migrate` makes.

import assert from "node:assert/strict";

import { createDatabase, suite } from "../harness/index.js";
import {
  FIRST_RELEASE,
  firstReleaseFiles,
  growOutbox,
  installFirstRelease,
  recordedMigrations,
} from "../harness/storage/index.js";
import {
  assertDelivers,
  createOwner,
  dump,
  hasSchema,
  printed,
  psql,
  schemaOf,
  started,
  unmigrated,
} from "./database-support.js";
import { pluck } from "./support.js";

const FROM_RELEASE = ["--from", String(FIRST_RELEASE)];
// The flags with which Rails writes structure.sql.
const AS_RAILS = ["--schema-only", "--no-privileges", "--no-owner"];

async function references(scope) {
  const [current, released] = [await unmigrated(scope), await unmigrated(scope)];
  await current.cli(["migrate"]);
  await installFirstRelease(released);
  return {
    current: current.db,
    released: released.db,
    schema: await schemaOf(current.db),
    migrations: await recordedMigrations(current),
  };
}

// Where a database starts from.
const STARTS = {
  "an empty database": async () => {},
  "the first release": (postern) => installFirstRelease(postern),
  "the first release's files, applied by hand": ({ db }) =>
    psql(
      db,
      "",
      "--command=CREATE SCHEMA postern; SET search_path = postern",
      ...firstReleaseFiles().map((file) => `--file=${file}`),
    ),
  "a schema-only dump of the first release": async ({ db }, { released }) =>
    psql(db, await dump(released, "--schema-only")),
  "a schema-only dump of the first release without rights": async ({ db }, { released }) =>
    psql(db, await dump(released, ...AS_RAILS)),
  "a schema-only dump": async ({ db }, { current }) =>
    psql(db, await dump(current, "--schema-only")),
  "a schema-only dump without rights": async ({ db }, { current }) =>
    psql(db, await dump(current, ...AS_RAILS)),
};

// What is done to it next.
const STEPS = {
  migrate: (t, postern) => postern.cli(["migrate"]),
  "the SQL, through psql": async (t, { db }) => psql(db, await printed(t)),
  "the SQL, as one query in a transaction": async (t, { db }) => {
    const session = await db.begin();
    await session.query(await printed(t));
    await session.query("COMMIT");
  },
  "the SQL from that release": async (t, { db }) =>
    psql(db, await printed(t, ...FROM_RELEASE), "--single-transaction"),
};

const WAYS = [
  ["an empty database", "the SQL, through psql"],
  ["an empty database", "the SQL, as one query in a transaction"],
  ["the first release", "the SQL from that release"],
  ["the first release", "the SQL, through psql"],
  ["the first release's files, applied by hand", "migrate"],
  ["the first release's files, applied by hand", "the SQL from that release"],
  ["a schema-only dump of the first release without rights", "migrate"],
  ["a schema-only dump of the first release", "the SQL from that release"],
  ["a schema-only dump", "migrate"],
  ["a schema-only dump", "the SQL, through psql"],
  ["a schema-only dump without rights", "migrate"],
];

suite(
  "a team's own migration tool",
  references,
  (test) => {
    for (const [start, step] of WAYS) {
      test(`${start}, and then ${step}, give the same working schema`, async (t, reference) => {
        const postern = await unmigrated(t);
        await STARTS[start](postern, reference);
        await STEPS[step](t, postern);
        assert.equal(await schemaOf(postern.db), reference.schema);
        const recorded = await recordedMigrations(postern);
        assert.deepEqual(pluck(recorded, "name"), pluck(reference.migrations, "name"));
        // A dump without rows does not say which files made it.
        if (!start.includes("dump")) assert.deepEqual(recorded, reference.migrations);
        await assertDelivers(await started(t, postern));
        await postern.cli(["migrate"]);
      });
    }

    test("services run on a schema-only dump that nothing has migrated", async (t, reference) => {
      const postern = await unmigrated(t);
      await STARTS["a schema-only dump"](postern, reference);
      const site = await started(t, postern);
      await assertDelivers(site);
      await site.roundTrip();
    });

    test("services wait for the migration of an earlier release's dump", async (t, reference) => {
      const postern = await unmigrated(t);
      await STARTS["a schema-only dump of the first release"](postern, reference);
      const sweeper = await postern.add("sweeper").launch();
      await sweeper.logged(new RegExp(`not ready: .* has ${FIRST_RELEASE} of .*postern migrate`));
      await postern.cli(["migrate"]);
      await sweeper.ready();
    });

    test("the SQL can be repeated, and leaves the tool's session as it was", async (t, reference) => {
      const db = await createDatabase(t);
      const sql = await printed(t);
      const session = await db.begin();
      await session.query("SET search_path = app, public; SET lock_timeout = '7s'");
      // The first block would load PL/pgSQL, which brings settings of its own.
      await session.query("DO 'BEGIN END'");
      const settings = async () => (await session.query("SHOW ALL")).rows;
      const before = await settings();
      await session.query(sql);
      assert.deepEqual(await settings(), before);
      await session.query(sql);
      await session.query("COMMIT");
      assert.deepEqual(await settings(), before);
      assert.equal(await schemaOf(db), reference.schema);
    });

    test("the SQL rolls back with the tool's transaction", async (t) => {
      const db = await createDatabase(t);
      const session = await db.begin();
      await session.query(await printed(t));
      await session.query("ROLLBACK");
      assert.equal(await hasSchema(db), false);
    });

    test("the SQL needs no superuser, and takes a schema whose name is a keyword", async (t) => {
      const db = await createDatabase(t);
      const owner = await createOwner(db);
      await psql(owner, await printed(t, "--schema", "order"));
      const settings = { schema: "order", database_url: owner.url };
      await assertDelivers(await started(t, await unmigrated(t, { db, settings })));
      assert.equal(await hasSchema(db), false);
    });

    test("SQL from a version that the schema has not reached is refused, and does no harm", async (t, reference) => {
      const [empty, released] = [await unmigrated(t), await unmigrated(t)];
      await installFirstRelease(released);
      const sql = await printed(t, "--from", String(FIRST_RELEASE + 1));
      for (const postern of [empty, released]) {
        await assert.rejects(psql(postern.db, sql), /ERROR: .*--from/);
        await postern.cli(["migrate"]);
        assert.equal(await schemaOf(postern.db), reference.schema);
      }
    });

    test("the SQL names the version that it reaches, and --from takes no later one", async (t, reference) => {
      const last = reference.migrations.length;
      assert.match(await printed(t), new RegExp(`^--.* to version ${last}\\b`));
      await psql(reference.current, `BEGIN; ${await printed(t, `--from=${last}`)} ROLLBACK`);
      for (const version of ["soon", "-1", last + 1]) {
        await assert.rejects(printed(t, `--from=${version}`), /--from: /);
      }
    });

    test("the SQL does not lock a large table to index it, and says what to run first", async (t, reference) => {
      const postern = await unmigrated(t);
      await installFirstRelease(postern);
      await growOutbox(postern, 33);
      const sql = await printed(t, ...FROM_RELEASE);
      const advised = new Set();
      for (let error; (error = await psql(postern.db, sql).then(() => null, String));) {
        const [statement] = error.match(/CREATE INDEX CONCURRENTLY [^;]*;/) ?? assert.fail(error);
        assert.ok(!advised.has(statement), error);
        advised.add(statement);
        await psql(postern.db, statement);
      }
      assert.ok(advised.size > 0);
      assert.equal(await schemaOf(postern.db), reference.schema);
    });

    test("the test kit shows what was emitted and forgets it, with no service running", async (t) => {
      const postern = await unmigrated(t);
      const { db } = postern;
      await psql(db, await printed(t, "--test-kit"));
      const role = await db.createRole();
      const host = await db.connect(role.url);
      const emitted = async () => (await host.query("TABLE postern.emitted")).rows;
      const reset = () => host.query("SELECT postern.reset()");
      for (const use of [emitted, reset]) await assert.rejects(use, { code: "42501" });
      await db.query(`GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA postern TO ${role.name}`);

      const named = { tenant: "acme", idempotency_key: "k" };
      const ids = [await postern.emit("a", "{}", named), await postern.emit("b", "{}")];
      assert.deepEqual(pluck(await emitted(), "id"), ids);
      assert.deepEqual(pluck(await emitted(), "type"), ["a", "b"]);

      await reset();
      assert.deepEqual(await emitted(), []);
      assert.notEqual(await postern.emit("c", "{}", named), ids[0]);
      await postern.cli(["migrate"]);
    });
  },
  { concurrency: 2 },
);
