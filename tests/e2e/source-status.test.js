// What the status and the metrics say of sources.

import assert from "node:assert/strict";

import { fitValve, NUMBERED_TABLE, POSTGRES, scrape, test, until } from "../harness/index.js";
import { ageSource, emitWithId } from "../harness/storage/index.js";
import {
  aloneWithSources,
  idAt,
  numberedRows,
  problemsWith,
  sharingSources,
  statusOfSource,
} from "./sources-support.js";
import { ago, assertBetween, HOUR, MINUTE } from "./support.js";

const DATED_TABLE = {
  layout: { ...NUMBERED_TABLE.layout, made: "time" },
  entry: { columns: { ...NUMBERED_TABLE.entry.columns, created_at: "made" } },
};

const sampleOf = async (service, metric, labels) => {
  const wanted = Object.entries(labels).map(([name, value]) => `${name}="${value}"`);
  const samples = Object.entries(await scrape(service));
  const matches = ([name]) =>
    name.startsWith(`${metric}{`) && wanted.every((it) => name.includes(it));
  return samples.find(matches)?.[1];
};

const gaugeBecomes = ({ postern }, metric, { name }, condition) =>
  until(
    async () => condition(await sampleOf(postern.replicas.sweeper[0], metric, { source: name })),
    `${metric} with ${condition}`,
  );

const settings = { metrics_listen: "127.0.0.1:0" };

sharingSources("a source's status", { settings }, (test) => {
  test("a source that keeps up is listed, and is no problem", async (site, team) => {
    const source = team.list(await team.install());
    const status = await statusOfSource(site, source, (it) => it.last_drained_at);
    const { environment, backlog, oldest_age_seconds, error, missing } = status;
    assert.deepEqual(
      [environment, backlog, oldest_age_seconds, error, missing],
      [site.environment, 0, 0, "", false],
    );
    assert.deepEqual(await problemsWith(site, source), []);
    assert.ok((await site.run(["status"], { check: false })).stdout.includes(source.name));
    assert.match((await site.api.getStatus()).after_rollback.join(), /source/i);
    await gaugeBecomes(site, "postern_source_up", source, (up) => up === 1);
  });

  const OLD_ROWS = {
    "its ids": async (team) => {
      const source = await team.install();
      for (const age of [HOUR, MINUTE, 0]) await emitWithId(source, idAt(ago(age)));
      return source;
    },
    "a column": async (team) => {
      const source = await team.adopt(DATED_TABLE);
      for (const age of [HOUR, MINUTE, 0]) await source.insert(numberedRows(1, { made: ago(age) }));
      return source;
    },
  };
  for (const [clock, fill] of Object.entries(OLD_ROWS)) {
    test(`one that is stuck has a cause, a backlog, and an age by ${clock}`, async (site, team) => {
      const source = await fill(team);
      const valve = await fitValve(source);
      await valve.shut();
      team.list(source);
      const stuck = await statusOfSource(site, source, (it) => it.error && it.backlog === 3);
      assert.match(stuck.error, /the valve is shut/);
      assertBetween(stuck.oldest_age_seconds, 3599, 4200);
      assert.match((await problemsWith(site, source)).join(), /the valve is shut/);
      await gaugeBecomes(site, "postern_source_up", source, (up) => up === 0);
      await gaugeBecomes(site, "postern_source_backlog", source, (rows) => rows === 3);
      await gaugeBecomes(site, "postern_source_oldest_age_seconds", source, (age) => age >= 3599);

      await valve.open();
      await statusOfSource(
        site,
        source,
        (it) => !it.error && !it.backlog && !it.oldest_age_seconds,
      );
      assert.deepEqual(await problemsWith(site, source), []);
      await gaugeBecomes(site, "postern_source_up", source, (up) => up === 1);
      await gaugeBecomes(site, "postern_source_backlog", source, (rows) => rows === 0);
    });
  }

  test("a right that is revoked is named, and charges no row", async (site, team) => {
    const source = team.list(await team.install());
    const hook = await site.hook();
    await statusOfSource(site, source, (it) => it.last_drained_at);
    await source.db.query(`REVOKE SELECT ON ${source.table} FROM ${source.role.name}`);
    await source.emit();
    await statusOfSource(site, source, ({ error }) => /denied/.test(error));
    await source.db.query(`GRANT SELECT ON ${source.table} TO ${source.role.name}`);
    await hook.received(1);
  });

  test("the relay counts rows by what became of them", async (site, team) => {
    const source = await team.install();
    for (const type of ["a", "a", "a", "b"]) await source.emit({ type, idempotency_key: "k" });
    for (const type of ["c", "d"]) await source.emit({ type });
    team.list(source);
    const [relay] = site.postern.replicas.relay;
    for (const [outcome, count] of Object.entries({ stored: 3, repeated: 2, dead_lettered: 1 })) {
      const labels = { source: source.name, outcome };
      await until(
        async () => (await sampleOf(relay, "postern_source_rows_total", labels)) === count,
        `${count} rows to be counted as ${outcome}`,
      );
    }
  });
});

test("a source that no relay has tried of late is missing", async (t) => {
  const { site, team } = await aloneWithSources(t, POSTGRES, undefined, { settings });
  const source = team.list(await team.install());
  await statusOfSource(site, source, (it) => it.last_drained_at);
  const [relay] = site.postern.replicas.relay;
  await relay.stop();
  await ageSource(site, source, "31 seconds");
  assert.equal((await statusOfSource(site, source)).missing, true);
  assert.equal((await problemsWith(site, source)).length, 1);
  await gaugeBecomes(site, "postern_source_up", source, (up) => up === 0);
  await relay.start();
  await statusOfSource(site, source, ({ missing }) => !missing);
});
