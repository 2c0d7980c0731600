// One row becomes exactly one event, whatever fails between Postern's commit and the source's.

import assert from "node:assert/strict";

import {
  duration,
  fitValve,
  MYSQL,
  NUMBERED_TABLE,
  POSTGRES,
  startLink,
  until,
} from "../harness/index.js";
import { urlWith } from "../harness/sockets.js";
import {
  countEvents,
  countReceipts,
  failCommitsOf,
  holdUpIntake,
} from "../harness/storage/index.js";
import { finish } from "./history-support.js";
import {
  aloneWithSources,
  deadLetters,
  emitNumbered,
  inEachDialect,
  numberedRows,
  startImpostor,
  statusOfSource,
} from "./sources-support.js";
import { ascending, numbers, pluck, range } from "./support.js";

const SOON_TAKEN_OVER = { reclaim_after: "1s" };

const NEVER_GIVING_UP = { database_timeout: "10m", stalled_after: "1h" };

const MARKED_TABLE = {
  layout: { ...NUMBERED_TABLE.layout, done: "time NULL" },
  entry: { columns: { ...NUMBERED_TABLE.entry.columns, processed: "done" } },
};

const countWaiting = (source) =>
  source.db.count(
    source.entry.columns?.processed ? `${source.table} WHERE done IS NULL` : source.table,
  );

const letGo = (sources) =>
  Promise.all(sources.map((it) => until(async () => (await countWaiting(it)) === 0)));

// Takes a source of each kind to where its two rows are stored as events, and it will not let them go.
async function betweenCommits(site, team) {
  const sources = [await team.install(), await team.adopt(), await team.adopt(MARKED_TABLE)];
  const valves = await Promise.all(sources.map(fitValve));
  for (const valve of valves) await valve.shut();
  await emitNumbered(sources[0], 2, { tenant: "acme" });
  await sources[1].insert(numberedRows(2, { tenant: "acme" }, 2));
  await sources[2].insert(numberedRows(2, { tenant: "acme" }, 4));
  for (const source of sources) team.list(source);
  const refusedAgain = () => Promise.all(valves.map((valve) => valve.met()));
  await refusedAgain();
  assert.equal(await countEvents(site), 6);
  return {
    sources,
    refusedAgain,
    async release() {
      for (const valve of valves) await valve.open();
      await letGo(sources);
    },
  };
}

async function assertEachCameOnce(site, hook, count) {
  await hook.received(count);
  assert.equal(await countEvents(site), count);
  assert.deepEqual(ascending(numbers(hook.requests)), range(count));
}

const purge = ({ api }) => finish(api.purgeTenant, { tenant: "acme", confirm: "acme" });

const prune = (site) =>
  until(async () => {
    await site.api.prune({ older_than: duration(1000) });
    return (await countEvents(site)) === 0;
  }, "the events to be old enough to prune");

const ERASURES = { purge: [purge, POSTGRES], prune: [prune, MYSQL] };

// What happens on Postern's side is the same for each dialect, so some tests name only one.
inEachDialect(
  "a source's faults",
  (test) => {
    test("a relay is killed between the commits", async (t, dialect, server) => {
      const { site, team } = await aloneWithSources(t, dialect, server, {
        settings: SOON_TAKEN_OVER,
      });
      const hook = await site.hook();
      const { sources, refusedAgain, release } = await betweenCommits(site, team);
      for (const source of sources) {
        await statusOfSource(site, source, ({ error }) => /the valve is shut/.test(error));
      }
      await site.postern.replicas.relay[0].restart();
      await refusedAgain();
      await release();
      await assertEachCameOnce(site, hook, 6);
      await until(async () => (await countReceipts(site)) === 0, "the receipts to go");
    });

    for (const [name, [erase, only]] of Object.entries(ERASURES)) {
      test(
        `a ${name} between the commits brings no event back`,
        async (t, dialect, server) => {
          const { site, team } = await aloneWithSources(t, dialect, server);
          const hook = await site.hook();
          const { release } = await betweenCommits(site, team);
          await site.postern.drained();
          const [relay] = site.postern.replicas.relay;
          await relay.stop();
          await erase(site);
          assert.equal(await countEvents(site), 0);
          await relay.start();
          await release();
          assert.equal(await countEvents(site), 0);
          assert.equal(hook.requests.length, 6);
        },
        [only],
      );
    }

    test(
      "a bad row is one dead letter, and a repeat none, however often they are read",
      async (t, dialect, server) => {
        const { site, team } = await aloneWithSources(t, dialect, server);
        const [own, adopted] = [await team.install(), await team.adopt()];
        const valves = [await fitValve(own), await fitValve(adopted)];
        for (const valve of valves) await valve.shut();
        for (const type of ["a", "a", "b"]) await own.emit({ type, idempotency_key: "k" });
        await adopted.insert([{ type: "a", payload: "{" }]);
        for (const source of [own, adopted]) team.list(source);
        await Promise.all(valves.map((valve) => valve.met()));
        await site.postern.replicas.relay[0].stop();
        for (const valve of valves) await valve.open();
        await site.postern.replicas.relay[0].start();
        await letGo([own, adopted]);
        const letters = await deadLetters(site, 2);
        assert.deepEqual(pluck(letters, "type").sort(), ["b", "postern.source.invalid_row"]);
      },
      [POSTGRES],
    );

    test(
      "a row that takes a stored row's id between the commits is a new row",
      async (t, dialect, server) => {
        const { site, team } = await aloneWithSources(t, dialect, server);
        const source = await team.adopt();
        const hook = await site.hook();
        const valve = await fitValve(source);
        await valve.shut();
        await source.insert(numberedRows(1, { id: 1 }));
        team.list(source);
        await valve.met();
        const [relay] = site.postern.replicas.relay;
        await relay.stop();
        await source.db.query(`TRUNCATE ${source.table}`);
        await source.insert(numberedRows(1, { id: 1 }, 1));
        await valve.open();
        await relay.start();
        await source.emptied();
        await assertEachCameOnce(site, hook, 2);
      },
      [MYSQL],
    );

    test(
      "a delete that silently takes no row is a fault, and doubles nothing",
      async (t, dialect) => {
        const { site, team } = await aloneWithSources(t, dialect);
        const source = await team.adopt();
        await source.insert(numberedRows(2));
        await source.db.query(`ALTER TABLE ${source.table} ENABLE ROW LEVEL SECURITY;
                             CREATE POLICY reading ON ${source.table} FOR SELECT USING (true)`);
        await statusOfSource(site, team.list(source), ({ error }) => /row security/.test(error));
        await source.db.query(`ALTER TABLE ${source.table} DISABLE ROW LEVEL SECURITY`);
        await source.emptied();
        assert.equal(await countEvents(site), 2);
      },
      [POSTGRES],
    );

    test(
      "rows stay in the source until Postern has committed them",
      async (t, dialect, server) => {
        const { site, team } = await aloneWithSources(t, dialect, server);
        const source = await team.adopt();
        const hook = await site.hook();
        const cure = await failCommitsOf(site, "events");
        await source.insert(numberedRows(3));
        team.list(source);
        await site.postern.replicas.relay[0].logged(new RegExp(`(warning|error) .*${source.name}`));
        assert.equal(await source.countRows(), 3);
        await cure();
        await source.emptied();
        await assertEachCameOnce(site, hook, 3);
      },
      [POSTGRES],
    );

    test(
      "a relay that wakes with rows that another has drained stores none",
      async (t, dialect, server) => {
        const { site, team } = await aloneWithSources(t, dialect, server, {
          settings: SOON_TAKEN_OVER,
        });
        const source = await team.adopt();
        const hook = await site.hook();
        const [sleeper] = site.postern.replicas.relay;
        await statusOfSource(site, team.list(source), (it) => it.last_drained_at);

        const [lock, unlock] = dialect.lockTable(source.table);
        const host = await source.db.connect();
        await host.query(lock);
        await source.insert(numberedRows(3), host);
        await source.blocked();
        sleeper.signal("SIGSTOP");
        await host.query(unlock);
        const successor = await site.postern.add("relay").start();
        await source.emptied();
        await until(async () => (await countReceipts(site)) === 0, "the receipts to go");
        await successor.stop();

        sleeper.signal("SIGCONT");
        await source.insert(numberedRows(1, {}, 3));
        await source.emptied();
        await assertEachCameOnce(site, hook, 4);
      },
      [POSTGRES],
    );

    test(
      "relays share a busy source, and keep its order as each is killed or stopped",
      async (t, dialect, server) => {
        const options = { settings: SOON_TAKEN_OVER, replicas: { relay: 2 } };
        const { site, team } = await aloneWithSources(t, dialect, server, options);
        const source = team.list(await team.adopt());
        const hook = await site.hook(200, { ordered: true });
        const [one, other] = site.postern.replicas.relay;
        let written = 0;
        const writeDuring = async (work) => {
          const write = () => source.insert(numberedRows(1, { ordering_key: "k" }, written++));
          const writing = async () => {
            for (let i = 0; i < 10; i++) await write();
          };
          await Promise.all([writing(), work()]);
          await source.emptied();
        };
        await writeDuring(() => {});
        await writeDuring(() => one.kill());
        await one.start();
        await writeDuring(() => other.stop());
        await assertEachCameOnce(site, hook, written);
        assert.deepEqual(numbers(hook.requests), range(written));
      },
      [MYSQL],
    );

    test("a row that a host changes after it was read is sent in both versions", async (t, dialect, server) => {
      const { site, team } = await aloneWithSources(t, dialect, server, {
        settings: NEVER_GIVING_UP,
      });
      const hook = await site.hook();
      const sources = [await team.adopt(), await team.adopt(MARKED_TABLE)];
      const holder = await holdUpIntake(site);
      for (const [n, source] of sources.entries())
        await team.list(source).insert(numberedRows(1, {}, n));
      await until(async () => (await site.db.countBlockedBy(holder)) === 2, "both rows to be read");
      for (const [n, { db, table }] of sources.entries()) {
        await db.query(`UPDATE ${table} SET payload = $1`, [`{"n":${n + 2}}`]);
      }
      await holder.query("COMMIT");
      await letGo(sources);
      await assertEachCameOnce(site, hook, 4);
    });

    test("a relay gives way to a host that has locked a row", async (t, dialect, server) => {
      const settings = NEVER_GIVING_UP;
      const { site, team } = await aloneWithSources(t, dialect, server, { settings });
      const source = await team.adopt();
      const hook = await site.hook();
      await source.insert(numberedRows(3));
      const host = await source.db.begin();
      const lock = (id) => host.query(`SELECT 1 FROM ${source.table} WHERE id = ${id} FOR UPDATE`);
      await lock(3);
      await statusOfSource(site, team.list(source), ({ error }) => /lock/i.test(error));
      await lock(1);
      await host.query("COMMIT");
      await source.emptied();
      await assertEachCameOnce(site, hook, 3);
    });

    test("a source's server crashes, and its rows come when it is back", async (t, dialect) => {
      const server = await dialect.startServer(t);
      const { site, team } = await aloneWithSources(t, dialect, server);
      const hook = await site.hook();
      const { sources, release } = await betweenCommits(site, team);
      await sources[1].insert(numberedRows(2, {}, 6));
      await server.crash();
      await statusOfSource(site, sources[1], ({ error }) => error && !/valve/.test(error));
      await server.start();
      await release();
      await assertEachCameOnce(site, hook, 8);
      await statusOfSource(site, sources[1], ({ error }) => !error);
    });

    test("sources that hang delay neither another source nor a local event", async (t, dialect, server) => {
      const settings = NEVER_GIVING_UP;
      const { site, team } = await aloneWithSources(t, dialect, server, { settings });
      const hook = await site.hook();
      const [good, locked] = [await team.install(), await team.adopt()];
      const { port, sockets } = await startImpostor(t);
      const url = urlWith(good.entry.url, { port });
      await (await locked.db.connect()).query(dialect.lockTable(locked.table)[0]);
      for (const n of range(8)) team.list({ entry: { name: `mute-${n}`, url, table: `t${n}` } });
      team.list(locked);
      await until(() => sockets.size >= 8, "each mute source to be called");
      await locked.blocked();

      await emitNumbered(team.list(good), 2);
      await site.emit({ payload: '{"n":2}' });
      await assertEachCameOnce(site, hook, 3);
    });

    test("a connection that falls silent is replaced", async (t, dialect, server) => {
      const settings = { database_timeout: "2s" };
      const { site, team } = await aloneWithSources(t, dialect, server, { settings });
      const source = await team.adopt();
      const link = await startLink(t, new URL(source.entry.url).port);
      source.entry.url = link.through(source.entry.url);
      await source.insert(numberedRows(1));
      await team.list(source).emptied();
      link.silence();
      await source.insert(numberedRows(1, {}, 1));
      await source.emptied();
      assert.equal(await countEvents(site), 2);
    });
  },
  { concurrency: 4 },
);
