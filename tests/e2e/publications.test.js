// A host that replicates its database logically.

import assert from "node:assert/strict";

import { createDatabase, startPostgres, test, until } from "../harness/index.js";
import { FIRST_RELEASE, installFirstRelease } from "../harness/storage/index.js";
import {
  assertDelivers,
  createOwner,
  hasSchema,
  printed,
  psql,
  started,
  together,
  unmigrated,
} from "./database-support.js";

const PUBLISH_ALL = "CREATE PUBLICATION warehouse FOR ALL TABLES";
const INVOICES = "CREATE TABLE invoices (id int PRIMARY KEY)";

test("a first migration stops before it can halt the host's subscriber", async (t) => {
  const postgres = await startPostgres(t, { settings: { wal_level: "logical" } });
  const [db, replica] = [await createDatabase(t, postgres), await createDatabase(t, postgres)];
  await db.query(`${INVOICES}; ${PUBLISH_ALL}`);
  await replica.query(INVOICES);
  // Within one cluster, a subscription that made its own slot would wait for itself.
  await db.query("SELECT pg_create_logical_replication_slot('warehouse', 'pgoutput')");
  await replica.query(`CREATE SUBSCRIPTION warehouse CONNECTION '${db.url}' PUBLICATION warehouse
                       WITH (create_slot = false, copy_data = false)`);

  const settings = { database_url: (await createOwner(db)).url };
  const postern = await unmigrated(t, { db, settings });
  const { code, stderr } = await postern.cli(["migrate"], { check: false });
  assert.equal(code, 1);
  for (const words of [/warehouse/, /subscriber/, /redact/, /source/, /--despite-publication/]) {
    assert.match(stderr, words);
  }
  await assert.rejects(psql(db, await printed(t)), /ERROR: .*warehouse[^]*--despite-publication/);
  assert.equal(await hasSchema(db), false);

  await db.query("INSERT INTO invoices VALUES (1)");
  await until(() => replica.count("invoices"), "the subscriber to get the host's row");
});

together("publications", (test) => {
  const CONSENTS = {
    "a flag": (t, postern) => postern.cli(["migrate", "--despite-publication"]),
    "a variable": (t, postern) =>
      postern.cli(["migrate"], { env: { POSTERN_DESPITE_PUBLICATION: "true" } }),
    "a flag to --print": async (t, { db }) => psql(db, await printed(t, "--despite-publication")),
  };
  for (const [way, migrate] of Object.entries(CONSENTS)) {
    test(`${way} lets a first migration go on`, async (t) => {
      const postern = await unmigrated(t);
      await postern.db.query(PUBLISH_ALL);
      await migrate(t, postern);
      assert.match(await postern.emit("a", "{}"), /^evt_/);
      await postern.cli(["migrate"]);
    });
  }

  test("an upgrade warns and goes on, and Postern works with all of its tables published", async (t) => {
    const postern = await unmigrated(t);
    await installFirstRelease(postern);
    await postern.db.query(PUBLISH_ALL);
    assert.match((await postern.cli(["migrate"])).stderr, /warehouse/);
    const site = await started(t, postern);
    await assertDelivers(site);
    await site.roundTrip();

    // PostgreSQL refuses to update or delete in a published table that has no replica identity.
    const unidentified = await postern.db.query(`
      SELECT relname FROM pg_class c
      WHERE relnamespace = 'postern'::regnamespace AND relkind = 'r' AND relpersistence = 'p'
        AND relreplident <> 'f' AND pg_get_replica_identity_index(c.oid) IS NULL`);
    assert.deepEqual(unidentified.rows, []);
  });

  test("the SQL for an upgrade goes on too", async (t) => {
    const postern = await unmigrated(t);
    await installFirstRelease(postern);
    await postern.db.query(PUBLISH_ALL);
    await psql(postern.db, await printed(t, `--from=${FIRST_RELEASE}`));
    await postern.bootstrap();
  });

  test("a source's script warns of the one table that it adds", async (t) => {
    const postern = await unmigrated(t);
    await postern.db.query(PUBLISH_ALL);
    const { stdout: script } = await postern.cli(["sources", "sql"]);
    assert.match((await psql(postern.db, script)).stderr, /WARNING: .*source_outbox.*subscriber/);
  });

  test("a publication of the host's own tables is no obstacle", async (t) => {
    const postern = await unmigrated(t);
    await postern.db.query(`${INVOICES}; CREATE PUBLICATION warehouse FOR TABLE invoices`);
    assert.doesNotMatch((await postern.cli(["migrate"])).stderr, /warehouse/);
  });
});
