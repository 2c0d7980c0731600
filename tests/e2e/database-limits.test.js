// The limits and defaults that an administrator puts on Postern's role or database.

import assert from "node:assert/strict";

import { createDatabase, test, until } from "../harness/index.js";
import { bloatOutbox } from "../harness/storage/index.js";
import { createOwner, schemaOf, started, unmigrated } from "./database-support.js";
import { alone, payloadOf, range, verify } from "./support.js";

async function migratedByOwner(t) {
  const db = await createDatabase(t);
  const owner = await createOwner(db);
  const postern = await unmigrated(t, { db, settings: { database_url: owner.url } });
  await postern.cli(["migrate"]);
  return { db, postern, role: owner.name };
}

// Leaves out the settings that this version of PostgreSQL lacks.
async function setDefaults(db, role, settings) {
  for (const [name, value] of Object.entries(settings)) {
    if (await db.count("pg_settings WHERE lower(name) = $1", [name])) {
      await db.query(`ALTER ROLE ${role} SET ${name} = '${value}'`);
    }
  }
}

test("Postern installs and runs whatever defaults its role was given", async (t) => {
  const db = await createDatabase(t);
  const owner = await createOwner(db);
  await setDefaults(db, owner.name, {
    default_transaction_isolation: "serializable",
    search_path: "app",
    timezone: "Pacific/Chatham",
    datestyle: "German",
    intervalstyle: "sql_standard",
    bytea_output: "escape",
    extra_float_digits: -15,
    client_encoding: "LATIN1",
    standard_conforming_strings: "off",
  });
  const site = await alone(t, { db, settings: { database_url: owner.url } });
  const hook = await site.hook(200, { tenant: "é" });
  const payload = '{"a/b":"\\\\ \\" 🐎"}';
  await site.api.emit({ type: "a", tenant: "é", payload, redact: ["/a~1b"] });
  const [request] = await hook.received(1);
  assert.equal(payloadOf(request), payload);
  verify(hook.secret, request);
  await site.roundTrip();
  const plain = await unmigrated(t);
  await plain.cli(["migrate"]);
  assert.equal(await schemaOf(db, "--no-owner"), await schemaOf(plain.db, "--no-owner"));
});

test("vacuum outlasts the role's timeouts", async (t) => {
  const { db, postern, role } = await migratedByOwner(t);
  const { vacuumed } = await bloatOutbox(postern);
  // The cost settings make vacuum pause after each page, for longer in all than the timeout.
  await setDefaults(db, role, {
    statement_timeout: "250ms",
    transaction_timeout: "250ms",
    vacuum_cost_limit: 1,
    vacuum_cost_delay: "1ms",
  });
  await postern.add("sweeper").start();
  await until(vacuumed);
});

test("under a connection limit of 8, events, chores, status and commands all go on", async (t) => {
  const { db, postern, role } = await migratedByOwner(t);
  await db.query(`ALTER ROLE ${role} CONNECTION LIMIT 8`);
  const site = await started(t, postern);
  const hooks = await Promise.all(range(8).map((n) => site.hook(200, { tenant: `t${n}` })));
  const { vacuumed } = await bloatOutbox(postern);

  // Each service would fill its own pool of 8 with these.
  for (const round of range(3)) {
    await Promise.all(
      range(8).flatMap((n) => [
        site.emitMany(25, { tenant: `t${n}` }),
        site.api.acceptNonce({ scope: "s", nonce: `${round}-${n}` }),
        site.api.getStatus(),
      ]),
    );
  }
  for (const hook of hooks) await hook.received(75);
  await site.roundTrip();
  await postern.cli(["migrate"]);
  await until(vacuumed);
  await until(async () => {
    const { chores } = await site.api.listChores();
    return chores.every((chore) => chore.last_success_at);
  }, "every chore to succeed");
  assert.equal((await site.run(["status"], { check: false })).code, 0);
});
