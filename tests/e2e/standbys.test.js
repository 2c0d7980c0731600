// A database that has physical standbys.

import assert from "node:assert/strict";

import { createDatabase, startPostgres, startStandby, until } from "../harness/index.js";
import { assertDelivers, together, unmigrated } from "./database-support.js";
import { alone, range, statusOf } from "./support.js";

const EVENT = { type: "a", payload: "{}" };

const hostOf = ({ url }) => new URL(url).host;

together("standbys", (test) => {
  test("a URL with several hosts finds the writer, before and after a failover", async (t) => {
    const primary = await startPostgres(t);
    const db = await createDatabase(t, primary);
    const standby = await startStandby(t, primary);
    const database_url = db.url.replace(hostOf(db), `${hostOf(standby)},${hostOf(primary)}`);
    const site = await alone(t, { db, settings: { database_url } });
    const hook = await assertDelivers(site);
    await site.postern.drained();
    assert.equal((await site.api.getStatus()).read_only, false);

    const settings = { database_url: `${database_url}?target_session_attrs=standby` };
    const insistent = await unmigrated(t, { db, settings });
    await assert.rejects(insistent.bootstrap(), /read-only|postern migrate/);

    // A clean shutdown sends the standby all that it lacks.
    await until(() => db.count("pg_stat_replication WHERE state = 'streaming'"));
    await primary.stop();
    await (await db.connect(standby.url)).query("SELECT pg_promote()");
    const { event_id } = await until(() => site.api.emit(EVENT).catch(() => {}));
    await until(() => hook.requests.some(({ json }) => json.event_id === event_id));
  });

  test("commits that wait for a missing standby leave no back ends behind", async (t) => {
    const POOL = 2;
    const primary = await startPostgres(t);
    const db = await createDatabase(t, primary);
    const site = await alone(t, { db, replicas: { sweeper: 0 } });
    const hook = await site.hook();
    const [relay] = site.postern.replicas.relay;
    await relay.restart({
      database_url: `${db.url}?application_name=watched`,
      database_pool_size: POOL,
      database_timeout: "1s",
      reclaim_after: "2s",
    });
    await until(() => site.api.emit(EVENT).catch(() => {}));
    await hook.settled(1);

    await db.query("ALTER SYSTEM SET synchronous_standby_names = standby");
    await db.query("SELECT pg_reload_conf()");
    const backEnds = "pg_stat_activity WHERE application_name = 'watched'";
    const stuck = new Set();
    let hanging = true;
    const callers = range(POOL).map(async (n) => {
      for (let i = 0; hanging && !t.ending; i++) {
        await statusOf(site.api.acceptNonce({ scope: "s", nonce: `${n}-${i}` }));
      }
    });
    await until(async () => {
      const { rows } = await db.query(`SELECT pid FROM ${backEnds} AND wait_event = 'SyncRep'`);
      for (const { pid } of rows) stuck.add(pid);
      return stuck.size > 2 * POOL;
    }, "each of the pool's commits to time out twice");
    // A back end overlaps for a moment with the one that ends it.
    await until(async () => (await db.count(backEnds)) <= POOL, "the pool's bound to hold");

    hanging = false;
    await startStandby(t, primary);
    await Promise.all(callers);
    const id = await site.emit();
    await until(() => hook.requests.some(({ json }) => json.event_id === id));
  });
});
