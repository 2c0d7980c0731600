// A host whose transactions keep one snapshot, and which repeats an idempotency key.

import assert from "node:assert/strict";

import { deploy, duration, QUICK, suite, until } from "../harness/index.js";
import { countEvents, countUnblanked } from "../harness/storage/index.js";
import { finish } from "./history-support.js";
import { range, Site } from "./support.js";

const KEYED = { idempotency_key: "k", payload: '{"code":"418093"}' };

// What Postern does to an event once it has been emitted. No relay runs unless it is told to.
const CHANGES = {
  blanked: {
    fields: { redact: ["/code"] },
    async make(site) {
      await site.api.runPass();
      await until(async () => (await countUnblanked(site)) === 0);
    },
  },
  discarded: {
    make: (site, event_id) => finish(site.api.discardUnsent, { event_id, confirm: true }),
  },
  "discarded after its fan-out": {
    async make(site, event_id) {
      await (await site.hook()).pause();
      await site.api.runPass();
      await finish(site.api.discardUnsent, { event_id, confirm: true });
    },
  },
  pruned: {
    freesKey: true,
    async make(site) {
      await site.api.runPass();
      await until(async () => {
        await site.api.prune({ tables: ["events"], older_than: duration(1000) });
        return (await countEvents(site)) === 0;
      });
    },
  },
};

async function takeSnapshot({ db }, level) {
  const host = await db.connect();
  await host.query(`BEGIN ISOLATION LEVEL ${level}; SELECT 1`);
  return host;
}

suite(
  "a host's snapshot",
  (scope) => deploy(scope, { settings: { ...QUICK, relay_cadence: "off" } }),
  (test) => {
    for (const level of ["REPEATABLE READ", "SERIALIZABLE"]) {
      for (const [name, { fields, make, freesKey = false }] of Object.entries(CHANGES)) {
        test(`at ${level}, a host repeats the key of an event since ${name}`, async (t, postern) => {
          const site = await Site.create(t, postern);
          const event = { ...KEYED, ...fields };
          const id = await site.emit(event);
          const host = await takeSnapshot(site, level);
          await make(site, id);
          assert.equal((await site.emit(event, host)) !== id, freesKey);
          await site.emit({ idempotency_key: "another" }, host);
          assert.equal((await host.query("COMMIT")).command, "COMMIT");
        });
      }

      test(`at ${level}, a key that another host has since used fails, until a retry`, async (t, postern) => {
        const site = await Site.create(t, postern);
        const host = await takeSnapshot(site, level);
        const id = await site.emit(KEYED);
        await assert.rejects(site.emit(KEYED, host), { code: "40001" });
        await host.query(`ROLLBACK; BEGIN ISOLATION LEVEL ${level}`);
        assert.equal(await site.emit(KEYED, host), id);
        await host.query("COMMIT");
      });
    }

    test("serializable hosts with different keys do not conflict", async (t, postern) => {
      const site = await Site.create(t, postern);
      const hosts = await Promise.all(range(3).map(() => takeSnapshot(site, "SERIALIZABLE")));
      for (const round of range(2)) {
        for (const [n, host] of hosts.entries()) {
          await site.emit({ idempotency_key: `${round}-${n}` }, host);
        }
      }
      for (const host of hosts) await host.query("COMMIT");
      assert.equal(await countEvents(site), 6);
    });
  },
  // A pass and a prune cover every environment.
  { concurrency: 1 },
);
