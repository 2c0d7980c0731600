// Sources whose table the team already had.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";

import { applyBrake, millis, MYSQL, POSTGRES, until } from "../harness/index.js";
import { countEvents } from "../harness/storage/index.js";
import { allOf } from "./history-support.js";
import { eventIds, idAt, numberedRows, sharingSources, TRACEPARENT } from "./sources-support.js";
import { ago, ascending, HOUR, inTurn, numbers, payloadOf, pluck, range } from "./support.js";

const DEBEZIUM = {
  id: "uuid PRIMARY KEY",
  aggregatetype: "name NOT NULL",
  aggregateid: "name NOT NULL",
  type: "name NOT NULL",
  payload: "json",
};

const debeziumRow = (n) => ({
  id: randomUUID(),
  aggregatetype: "order",
  aggregateid: "42",
  type: "OrderCreated",
  payload: `{"n": ${n}}`,
});

// The three columns that a table must have, with some of them changed and others added.
const tableWith = (layout, columns) => ({
  layout: { id: "serial PRIMARY KEY", type: "name", payload: "text", ...layout },
  entry: { columns: { id: "id", type: "type", payload: "payload", ...columns } },
});

const AWKWARD_PAYLOAD = '{"z": 1.10,  "a":"žluťoučký 🐎 \\\\ \\" \\\\x41 \'"}';

sharingSources("an adopted table", { replicas: { relay: 2 } }, (test) => {
  test("Debezium's layout needs only its preset, and each row gets a new id", async (site, team) => {
    const entry = { preset: "debezium" };
    const source = team.list(await team.adopt({ table: "outboxevent", layout: DEBEZIUM, entry }));
    const hook = await site.hook();
    await source.insert(range(3).map(debeziumRow));
    const requests = await hook.received(3);
    assert.deepEqual(ascending(numbers(requests)), range(3));
    for (const { json } of requests) {
      const event = await site.api.getEvent({ id: json.event_id });
      assert.deepEqual(
        [event.type, event.source, event.ordering_key],
        ["OrderCreated", source.name, ""],
      );
    }
    await source.emptied();
  });

  test("a preset takes another table and more columns, and then orders by aggregate", async (site, team) => {
    const source = await team.adopt({
      table: "events",
      layout: { ...DEBEZIUM, number: "serial UNIQUE", account: "name" },
      entry: {
        preset: "debezium",
        table: "events",
        columns: { order: "number", tenant: "account", type: "aggregatetype" },
      },
    });
    const hook = await site.hook(inTurn(500), { tenant: "acme", ordered: true });
    await source.insert(range(12).map((n) => ({ ...debeziumRow(n), account: "acme" })));
    team.list(source);
    const requests = await hook.received(13);
    assert.deepEqual(numbers(requests), [0, ...range(12)]);
    const event = await site.api.getEvent({ id: requests[0].json.event_id });
    assert.deepEqual([event.type, event.ordering_key], ["order", "42"]);
  });

  test("every argument can have a column, under any name, and may be NULL", async (site, team) => {
    const columns = {
      id: "Row Id",
      order: "order",
      type: 'ty"pe',
      payload: "pay`load",
      tenant: "účet",
      idempotency_key: "it's; --",
      ordering_key: "key",
      deliver_at: "from",
      expires_at: "until?",
      redact: "%s",
      channels: "a.b",
      traceparent: "back\\slash",
      environment: "@where",
      created_at: "{}",
    };
    const types = { id: "name PRIMARY KEY", order: "bigint", payload: "text" };
    const typeOf = (key) => types[key] ?? (key.endsWith("_at") ? "time" : "name");
    const layout = Object.fromEntries(Object.keys(columns).map((it) => [columns[it], typeOf(it)]));
    const entry = { columns, environment: undefined };
    const source = await team.adopt({ table: 'My "Out`box"', layout, entry });
    const insert = (id, fields) => {
      const row = { id, type: id, payload: "{}", environment: site.environment, ...fields };
      const named = Object.entries(row).map(([key, value]) => [columns[key], value]);
      return source.insert([Object.fromEntries(named)]);
    };
    const texts = { tenant: "acme", idempotency_key: "once", traceparent: TRACEPARENT };
    const times = { deliver_at: ago(-HOUR), expires_at: ago(-2 * HOUR) };
    await insert("full", { ...texts, ...times, redact: '["/a,b"]', channels: '["red", "blue"]' });
    await insert("keyed", { order: 1, ordering_key: "k", created_at: ago(HOUR) });
    await insert("bare");
    await team.list(source).emptied();

    const { events } = await site.api.listEvents();
    assert.deepEqual(pluck(events, "type").sort(), ["bare", "full", "keyed"]);
    const get = (type) => site.api.getEvent({ id: events.find((it) => it.type === type).id });
    const full = await get("full");
    for (const key in texts) assert.equal(full[key], texts[key]);
    for (const key in times) assert.equal(millis(full[key]), +times[key]);
    assert.deepEqual([full.redact, full.channels.sort()], [["/a,b"], ["blue", "red"]]);
    assert.equal((await get("keyed")).ordering_key, "k");
  });

  test("a column can give the event its id", async (site, team) => {
    const source = team.list(await team.adopt(tableWith({ event: "name" }, { event_id: "event" })));
    const hook = await site.hook();
    const event = idAt(new Date());
    await source.insert(numberedRows(1, { event }));
    assert.deepEqual(eventIds(await hook.received(1)), [event]);
  });

  test("a table can be in another schema", async (site, team) => {
    const source = await team.adopt();
    const hook = await site.hook();
    const schema = `${source.db.name}_other`;
    const table = `${schema}.outgoing`;
    await source.insert(numberedRows(1));
    await source.db.query(`CREATE SCHEMA ${schema}`);
    await source.db.query(`CREATE TABLE ${table} AS SELECT * FROM ${source.table}`);
    await source.db.query(`ALTER TABLE ${table} ADD PRIMARY KEY (id)`);
    await source.db.query(`GRANT SELECT, DELETE ON ${table} TO ${source.role.name}`);
    if (team.dialect === POSTGRES) {
      await source.db.query(`GRANT USAGE ON SCHEMA ${schema} TO ${source.role.name}`);
    }
    source.entry.table = table;
    team.list(source);
    await hook.received(1);
    await until(async () => (await source.db.count(table)) === 0);
    assert.equal(await source.countRows(), 1);
  });

  for (const type of ["text", "bytes"]) {
    test(`a payload that is kept as ${type} arrives byte for byte`, async (site, team) => {
      const source = team.list(await team.adopt(tableWith({ payload: type })));
      const hook = await site.hook();
      const payload = type === "bytes" ? Buffer.from(AWKWARD_PAYLOAD) : AWKWARD_PAYLOAD;
      await source.insert([{ type: "a", payload }]);
      assert.equal(payloadOf((await hook.received(1))[0]), AWKWARD_PAYLOAD);
    });
  }

  test("a payload that the server has parsed keeps its meaning", async (site, team) => {
    const source = team.list(await team.adopt(tableWith({ payload: "json" })));
    const hook = await site.hook();
    await source.insert([{ type: "a", payload: AWKWARD_PAYLOAD }]);
    assert.deepEqual((await hook.received(1))[0].json.data, JSON.parse(AWKWARD_PAYLOAD));
  });

  const IDS = {
    "awkward text": ["name", ["a'b", 'a"b', "a\\", "{a,b}", "NULL", "", "🐎", "1", "01"]],
    "numbers that a double would round": ["bigint", ["-1", "9007199254740992", "9007199254740993"]],
  };
  for (const [kind, [type, ids]] of Object.entries(IDS)) {
    test(`ids can be ${kind}, and deleting one takes no other`, async (site, team) => {
      const source = await team.adopt(tableWith({ id: `${type} PRIMARY KEY` }));
      await assertEachIsDrained(site, team, source, ids);
    });
  }

  test("ids can be bytes", async (site, team) => {
    const type = team.dialect === MYSQL ? "binary(16)" : "bytes";
    const source = await team.adopt(tableWith({ id: `${type} PRIMARY KEY` }));
    const ids = ["00", "ff", "27", "5c", "fe"].map((byte) => Buffer.alloc(16, byte, "hex"));
    await assertEachIsDrained(site, team, source, ids);
  });

  test("an id that comes back after its row has gone is a new row", async (site, team) => {
    const source = team.list(await team.adopt());
    const hook = await site.hook();
    for (const n of range(3)) {
      await source.insert(numberedRows(1, { id: 1 }, n));
      await source.emptied();
    }
    assert.deepEqual(ascending(numbers(await hook.received(3))), range(3));
  });

  const MARKS = {
    time: { definition: "time NULL", waiting: null, done: ago(HOUR), marked: "mark IS NOT NULL" },
    flag: { definition: "flag", waiting: false, done: true, marked: "mark" },
    "flag that starts as NULL": { definition: "flag", waiting: null, done: true, marked: "mark" },
  };
  for (const [kind, { definition, waiting, done, marked }] of Object.entries(MARKS)) {
    test(`rows can be marked with a ${kind}, and stay`, async (site, team) => {
      const source = await team.adopt(tableWith({ mark: definition }, { processed: "mark" }));
      const hook = await site.hook();
      const allMarked = (count) =>
        until(async () => (await source.db.count(`${source.table} WHERE ${marked}`)) === count);
      await source.insert(numberedRows(2, { mark: done }, 100));
      await source.insert(numberedRows(2, { mark: waiting }));
      team.list(source);
      await allMarked(4);
      await source.insert(numberedRows(1, { mark: waiting }, 2));
      await allMarked(5);
      assert.deepEqual(ascending(numbers(await hook.received(3))), range(3));
      assert.equal(await countEvents(site), 3);
    });
  }

  test("the order column decides, across steps and whatever the ids", async (site, team) => {
    const columns = { order: "place", ordering_key: "line" };
    const source = await team.adopt(tableWith({ place: "bigint", line: "name" }, columns));
    const hook = await site.hook(200, { ordered: true, types: ["wanted"] });
    const rows = numberedRows(2200).map((row, n) => ({
      ...row,
      place: n,
      ...(n % 100 === 0 ? { type: "wanted", line: "k" } : { line: null }),
    }));
    await source.insert(rows.reverse());
    await team.list(source).emptied();
    const hundreds = range(22).map((n) => n * 100);
    assert.deepEqual(numbers(await hook.received(22)), hundreds);
    assert.equal(await countEvents(site), 2200);
  });

  const KEYS = {
    numbers: ["bigint", [1, 2, 3, 4]],
    text: ["varchar(36)", ["a", "b", "c", "é"]],
  };
  for (const [kind, [type, ids]] of Object.entries(KEYS)) {
    test(`an open transaction holds up no marking of rows whose ids are ${kind}`, async (site, team) => {
      const layout = { id: `${type} PRIMARY KEY`, mark: "flag" };
      const source = await team.adopt(tableWith(layout, { processed: "mark" }));
      const marked = (count) =>
        until(async () => (await source.db.count(`${source.table} WHERE mark`)) === count);
      const [first, ...rest] = ids.map((id) => ({ id, type: "a", payload: "{}" }));
      const slow = await source.db.begin();
      await source.insert([first], slow);
      await source.insert(rest);
      team.list(source);
      await marked(3);
      await slow.query("COMMIT");
      await marked(4);
      assert.equal(await countEvents(site), 4);
    });
  }

  test("a host can insert between rows that a relay is deleting", async (site, team) => {
    const source = await team.adopt(tableWith({}, { order: "id" }));
    const rowsAt = (...ids) => ids.map((id) => ({ id, type: "a", payload: "{}" }));
    await source.insert(rowsAt(2, 4, 6));
    const release = await applyBrake(source, "old.id = 6");
    await team.list(source).blocked();
    await source.commit(async (session) => {
      await session.query(team.dialect.impatience);
      await source.insert(rowsAt(1, 3, 5, 7), session);
    });
    await release();
    await source.emptied();
    assert.equal(await countEvents(site), 7);
  });

  test("a large payload is read in an order that no index gives", async (site, team) => {
    const source = await team.adopt(tableWith({ payload: "json", at: "time" }, { order: "at" }));
    const payloads = ["{}", JSON.stringify({ a: "x".repeat(300_000) }), "{}"];
    await source.insert(payloads.map((payload) => ({ type: "a", payload, at: new Date() })));
    await team.list(source).emptied();
    assert.equal(await countEvents(site), 3);
  });

  test(
    "rows of a partitioned table that share an id are each sent, though a step ends among them",
    async (site, team) => {
      const source = await team.adopt();
      await source.db.query(`
        DROP TABLE outgoing;
        CREATE TABLE outgoing (id bigint, tenant text, type text, payload text, ordering_key text,
                               channels text, PRIMARY KEY (id, tenant)) PARTITION BY LIST (tenant);
        CREATE TABLE of_a PARTITION OF outgoing FOR VALUES IN ('a');
        CREATE TABLE of_others PARTITION OF outgoing DEFAULT;
        GRANT SELECT, DELETE ON outgoing TO ${source.role.name};
        INSERT INTO outgoing SELECT id, tenant, 'a', '{}'
        FROM generate_series(1, 400) id, unnest('{a,b,c}'::text[]) tenant`);
      await team.list(source).emptied();
      assert.equal(await countEvents(site), 1200);
    },
    [POSTGRES],
  );

  test(
    "lists can be arrays, and times can lack a zone",
    async (site, team) => {
      const source = await team.adopt(
        tableWith(
          { hide: "_text", lanes: "_varchar", due: "timestamp" },
          { redact: "hide", channels: "lanes", deliver_at: "due" },
        ),
      );
      await source.db.query(`ALTER DATABASE ${source.db.name} SET timezone = 'Asia/Kolkata';
                             ALTER DATABASE ${source.db.name} SET datestyle = 'SQL, DMY'`);
      const [hide, due] = [['/a,"b" {c}\\', "/d"], "2100-02-03T04:05:06.789Z"];
      await source.insert(numberedRows(1, { hide, lanes: ["red"], due }));
      await team.list(source).emptied();
      const event = await site.api.getEvent(await onlyEvent(site));
      assert.deepEqual(
        [event.redact, event.channels, millis(event.deliver_at)],
        [hide, ["red"], Date.parse(due)],
      );
    },
    [POSTGRES],
  );

  test(
    "a TIMESTAMP is a moment, and text can be Latin-1",
    async (site, team) => {
      const layout = { payload: "mediumtext CHARACTER SET latin1", due: "timestamp NULL" };
      const source = await team.adopt(tableWith(layout, { deliver_at: "due" }));
      const due = Math.round(ago(-HOUR) / 1000);
      await source.db.query(
        `INSERT INTO ${source.table} (type, payload, due) VALUES ('a', '"café"', from_unixtime($1))`,
        [due],
      );
      await team.list(source).emptied();
      const event = await site.api.getEvent(await onlyEvent(site));
      assert.deepEqual([event.payload, event.deliver_at.seconds], ['"café"', due]);
    },
    [MYSQL],
  );
});

async function onlyEvent({ api }) {
  const events = await allOf(api.listEvents);
  assert.equal(events.length, 1);
  return { id: events[0].id };
}

// The last row commits while the others are being deleted.
async function assertEachIsDrained(site, team, source, ids) {
  const hook = await site.hook();
  const rows = numberedRows(ids.length).map((row, n) => ({ ...row, id: ids[n] }));
  await source.insert(rows.slice(0, -1));
  const release = await applyBrake(source);
  await team.list(source).blocked();
  await source.insert(rows.slice(-1));
  await release();
  await source.emptied();
  assert.equal(await countEvents(site), ids.length);
  assert.deepEqual(ascending(numbers(await hook.received(ids.length))), range(ids.length));
}
