// An installation that has lost rights, or a part of its schema.

import assert from "node:assert/strict";

import { createDatabase, gate, until } from "../harness/index.js";
import { ageFaults, hideTable, revokeRight, TABLE_OF } from "../harness/storage/index.js";
import {
  assertDelivers,
  createOwner,
  problemsOf,
  restore,
  schemaOf,
  started,
  together,
  unmigrated,
} from "./database-support.js";
import { alone, inTurn, pluck } from "./support.js";

// One charge would be the last.
const UNFORGIVING = { event_max_attempts: 1, max_attempts: 1 };

async function withOwnRole(t, settings) {
  const db = await createDatabase(t);
  const { name, url } = await createOwner(db);
  const site = await alone(t, { db, settings: { ...UNFORGIVING, database_url: url, ...settings } });
  return { site, role: name };
}

const statusNames = (site, fault) =>
  until(async () => fault.test(await problemsOf(site)), `status to name ${fault}`);

const deniedOn = (thing) => new RegExp(`permission denied for table ${TABLE_OF[thing]}`);

const FAN_OUT_FAULTS = {
  "a revoked right": [
    (site, role) => revokeRight(site, role, "INSERT", "deliveries"),
    deniedOn("deliveries"),
  ],
  "a missing table": [
    (site) => hideTable(site, "sequences"),
    new RegExp(`relation "${TABLE_OF.sequences}" does not exist`),
  ],
};

together(
  "faults of the installation",
  (test) => {
    for (const [name, [inflict, fault]] of Object.entries(FAN_OUT_FAULTS)) {
      test(`${name} charges no event, and status names it`, async (t) => {
        const { site, role } = await withOwnRole(t, { reclaim_after: "2s" });
        const hook = await site.hook();
        const cure = await inflict(site, role);
        const ids = await site.emitMany(3);
        await statusNames(site, fault);
        const { code, stdout } = await site.run(["status"], { check: false });
        assert.equal(code, 1);
        assert.match(stdout, fault);
        assert.equal((await site.api.getStatus()).dead_letters, 0);

        await cure();
        assert.deepEqual(pluck(await hook.settled(3), "event_id").sort(), ids.sort());
        await until(async () => {
          await ageFaults(site, "1 minute");
          return !fault.test(await problemsOf(site));
        }, "status to forget the fault");
      });
    }

    test("a right that is revoked while a request is out charges no delivery", async (t) => {
      const { site, role } = await withOwnRole(t);
      const answer = gate();
      const hook = await site.hook(inTurn(answer));
      await site.emit();
      await hook.received(1);
      const cure = await revokeRight(site, role, "UPDATE", "deliveries");
      answer.open(200);
      await statusNames(site, deniedOn("deliveries"));

      await cure();
      const [{ state, attempt_count }] = await hook.settled(1);
      assert.deepEqual([state, attempt_count], ["DELIVERED", 1]);
    });

    test("status names a fault that keeps it from looking", async (t) => {
      const { site, role } = await withOwnRole(t);
      await revokeRight(site, role, "SELECT", "endpointStates");
      const { code, stderr } = await site.run(["status"], { check: false });
      assert.equal(code, 3);
      assert.match(stderr, deniedOn("endpointStates"));
    });

    test("after pg_restore --no-acl, status notices, and migrate restores the rights", async (t) => {
      const original = await unmigrated(t);
      await original.cli(["migrate"]);
      const postern = await unmigrated(t);
      const { db } = postern;
      await restore(t, original.db, db, "--no-acl");
      const site = await started(t, postern);
      await statusNames(site, /postern migrate/);

      const { stdout, stderr } = await postern.cli(["migrate"]);
      assert.equal(await schemaOf(db), await schemaOf(original.db));
      assert.doesNotMatch(await problemsOf(site), /postern migrate/);

      const role = await db.createRole();
      const host = await db.connect(role.url);
      await assert.rejects(site.emit({}, host), { code: "42501" });
      const [grant] = (stdout + stderr).match(/GRANT .* TO /) ?? assert.fail(stdout + stderr);
      await db.query(grant + role.name);
      const again = await postern.cli(["migrate"]);
      assert.doesNotMatch(again.stdout + again.stderr, /GRANT/);
      await assertDelivers(site, host);
    });
  },
  5,
);
