import assert from "node:assert/strict";

import { test, timestamp } from "../harness/index.js";
import {
  countEmitCommits,
  countEvents,
  countUnrelayed,
  holdUpEmits,
} from "../harness/storage/index.js";
import { ago, alone, HOUR, invalid, payloadOf, range, refused, sharing, Site } from "./support.js";

const MIB = 1 << 20;
const TRACEPARENT = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01";
const nested = (depth) => "[".repeat(depth) + "]".repeat(depth);
const stringOf = (bytes) => `"${"x".repeat(bytes - 2)}"`;

const overRpc = async (site, { deliver_at, expires_at, ...fields }) => {
  const { event_id } = await site.api.emit({
    type: "test.event",
    payload: "{}",
    deliver_at: deliver_at && timestamp(deliver_at),
    expires_at: expires_at && timestamp(expires_at),
    ...fields,
  });
  return event_id;
};
const inSql = (site, fields) => site.emit(fields);
const DOORS = Object.entries({ SQL: inSql, RPC: overRpc });

const GOOD_PAYLOADS = [
  "1e999",
  '"\\u0000"',
  '"\\ud800"',
  '{"a":1,"a":2}',
  "null",
  "-0.0",
  ' \t\r\n{ "spaced" : [ ] }\r\n',
  '"žluťoučký 🐎 \u2028 \\\\ \' $1 %s"',
  `"${"[".repeat(500)}"`,
  `["\\\\","\\"${"{".repeat(200)}"]`,
  `[${"[],".repeat(500)}[]]`,
  nested(128),
  stringOf(MIB),
];

const BAD_EVENTS = [
  ...["", " ", "{", "{'a':1}", '{"a":1,}', "01", "NaN", "{} {}", '"\n"', '"\\x"', "\ufeff{}"].map(
    (payload) => [{ payload }, /^payload: /],
  ),
  [{ payload: stringOf(MIB + 1) }, /^payload: .*(1048576|1 MiB)/],
  [{ payload: `"${"é".repeat(MIB / 2)}"` }, /^payload: .*(1048576|1 MiB)/],
  [{ payload: nested(129) }, /^payload: .*128/],
  [{ payload: '{"a":'.repeat(129) + "1" + "}".repeat(129) }, /^payload: .*128/],
  [{ payload: nested(400_000) }, /^payload: .*128/],
  ...["", "a b", "a*", "é", "a\n", "x".repeat(256)].map((type) => [{ type }, /^type: /]),
  [{ type: "postern.endpoint.gone" }, /^type: .*postern\./],
  [{ tenant: "é".repeat(128) }, /^tenant: .*255/],
  [{ idempotency_key: "x".repeat(256) }, /^idempotency_key: .*255/],
  [{ ordering_key: "x".repeat(256) }, /^ordering_key: .*255/],
  [
    { ordering_key: "k", deliver_at: new Date(Date.now() + HOUR) },
    /ordering_key.*deliver_at|deliver_at.*ordering_key/,
  ],
  [{ deliver_at: new Date(2e12), expires_at: new Date(1e12) }, /^expires_at: /],
  [{ redact: ["code"] }, /^redact\S*: /],
  [{ redact: ["/a~2"] }, /^redact\S*: /],
  [{ redact: range(33).map((i) => `/${i}`) }, /^redact\S*: .*32/],
];

sharing("emit", {}, (test) => {
  for (const [door, emit] of DOORS) {
    test(`${door} delivers any valid JSON intact`, async (site) => {
      const hook = await site.hook();
      const sent = new Map();
      for (const payload of GOOD_PAYLOADS) sent.set(await emit(site, { payload }), payload);
      for (const request of await hook.received(sent.size)) {
        const payload = sent.get(request.json.event_id);
        assert.ok(payloadOf(request) === payload, `changed: ${payload.slice(0, 40)}`);
      }
    });

    test(`${door} keeps awkward text, and text at its limit, as it was given`, async (site) => {
      const type = "Az09_.:/-".padEnd(255, "x");
      for (const tenant of [`'; "\\ {a,b} \n $1 %`, "NULL", " a ", "é".repeat(127) + "x"]) {
        const hook = await site.hook(200, { tenant });
        const keys = { idempotency_key: tenant, ordering_key: tenant };
        await emit(site, { type, tenant, ...keys, traceparent: TRACEPARENT });
        const [{ json, headers }] = await hook.received(1);
        assert.deepEqual(
          [json.type, json.tenant, headers.traceparent],
          [type, tenant, TRACEPARENT],
        );
      }
    });

    test(`${door} holds an event until deliver_at, and no other behind it`, async (site) => {
      const hook = await site.hook();
      await emit(site, { deliver_at: new Date(Date.now() + HOUR) });
      const soon = new Date(Date.now() + 1000);
      const delayed = await emit(site, { deliver_at: soon });
      const past = await emit(site, { deliver_at: ago(HOUR) });
      await hook.received(2);
      await site.roundTrip();
      const arrivals = new Map(hook.requests.map(({ json, at }) => [json.event_id, at]));
      assert.deepEqual([...arrivals.keys()].sort(), [delayed, past].sort());
      assert.ok(arrivals.get(delayed) >= +soon);
    });
  }

  test("SQL takes a literal, text, json and jsonb", async (site) => {
    const hook = await site.hook();
    for (const cast of ["", "::text", "::json", "::jsonb"]) {
      const sql = `SELECT postern.emit('a', '{"b":  1}'${cast}, environment => $1)`;
      await site.db.query(sql, [site.environment]);
    }
    const payloads = (await hook.received(4)).map(payloadOf).sort();
    assert.deepEqual(payloads, [...Array(3).fill('{"b":  1}'), '{"b": 1}']);
  });

  test("a repeated idempotency key returns the first id, through either door, and sends once", async (site) => {
    const hook = await site.hook();
    const event = { tenant: "acme", idempotency_key: "order-1" };
    const racing = range(8).flatMap(() => DOORS.map(([, emit]) => emit(site, event)));
    const [id, ...repeats] = await Promise.all(racing);
    assert.deepEqual(new Set(repeats), new Set([id]));
    await hook.settled(1);
    assert.equal(await inSql(site, event), id);

    for (const change of [{ type: "other" }, { payload: "{ }" }]) {
      await refused(overRpc(site, { ...event, ...change }), "ALREADY_EXISTS", /idempotency_key: /);
      await assert.rejects(inSql(site, { ...event, ...change }), { message: /^idempotency_key: / });
    }
    await site.roundTrip();
    assert.equal(hook.requests.length, 1);
  });

  test("idempotency keys are separate for each tenant and environment", async (site) => {
    const other = await Site.create(site.t, site.postern);
    const emitAll = () =>
      Promise.all([
        site.emit({ idempotency_key: "k" }),
        site.emit({ idempotency_key: "k", tenant: "a" }),
        site.emit({ idempotency_key: "k", tenant: "b" }),
        other.emit({ idempotency_key: "k", tenant: "a" }),
      ]);
    const ids = await emitAll();
    assert.equal(new Set(ids).size, 4);
    assert.deepEqual(await emitAll(), ids);
  });

  test("an empty tenant or key means none, through either door", async (site) => {
    const hook = await site.hook();
    const blank = { tenant: "", idempotency_key: "", ordering_key: "", traceparent: "" };
    for (const [, emit] of [...DOORS, ...DOORS]) await emit(site, blank);
    for (const { json } of await hook.received(4)) assert.equal(json.tenant, null);
  });

  test("batches that hold the same keys in opposite orders agree, and do not deadlock", async (site) => {
    for (const round of range(5)) {
      const events = range(200).map((n) => ({
        type: "a",
        payload: "1",
        idempotency_key: `${round}-${n}`,
      }));
      const [forward, backward] = await Promise.all([
        site.api.emitBatch({ events }),
        site.api.emitBatch({ events: [...events].reverse() }),
      ]);
      assert.deepEqual(forward.event_ids, backward.event_ids.reverse());
    }
  });

  test("a key repeated within a batch gives one event", async (site) => {
    const event = { type: "a", payload: "1", idempotency_key: "k" };
    const { event_ids } = await site.api.emitBatch({ events: [event, event] });
    assert.deepEqual(event_ids, Array(2).fill(await site.emit(event)));
  });

  test("one caller's bad event does not fail those that share its commit", async (site) => {
    const hook = await site.hook();
    await site.emit({ idempotency_key: "taken" });
    const kinds = [{}, { payload: "{" }, { payload: "1", idempotency_key: "taken" }];
    const results = await Promise.allSettled(range(90).map((i) => overRpc(site, kinds[i % 3])));
    assert.deepEqual(
      results.map(({ reason }) => reason?.status),
      range(90).map((i) => [undefined, "INVALID_ARGUMENT", "ALREADY_EXISTS"][i % 3]),
    );
    assert.equal((await hook.settled(31)).length, 31);
  });

  test("an event that waits on a host's open transaction does not fail other callers", async (site) => {
    const session = await site.db.connect();
    await session.query("BEGIN");
    const id = await site.emit({ idempotency_key: "held" }, session);
    const waiting = overRpc(site, { idempotency_key: "held" });
    await site.db.heldUpBy(session);
    await Promise.all(range(20).map(() => overRpc(site, {})));
    await session.query("COMMIT");
    assert.equal(await waiting, id);
  });
});

test("bad events are refused alike by SQL and RPC, by field, and write nothing", async (t) => {
  const site = await alone(t);
  for (const [fields, message] of BAD_EVENTS) {
    const label = JSON.stringify(fields).slice(0, 60);
    await assert.rejects(inSql(site, fields), { message }, `SQL took ${label}`);
    await assert.rejects(
      overRpc(site, fields),
      { status: "INVALID_ARGUMENT", details: message },
      `RPC took ${label}`,
    );
  }
  for (const field of ["type", "payload"]) {
    await assert.rejects(inSql(site, { [field]: null }), { message: new RegExp(`^${field}: `) });
  }
  await assert.rejects(site.postern.emit("a", "{}", { environment: "a/b" }), {
    message: /^environment: /,
  });
  // PostgreSQL itself keeps a NUL out of SQL's text.
  for (const field of ["type", "payload", "tenant", "idempotency_key", "ordering_key"]) {
    await invalid(overRpc(site, { [field]: "1\0" }), new RegExp(`^${field}: `));
  }
  await invalid(overRpc(site, { redact: ["/a\0"] }), /^redact\S*: /);
  const good = { type: "a", payload: "{}" };
  await invalid(site.api.emit({ ...good, deliver_at: { seconds: 2 ** 50 } }), /^deliver_at: /);
  await invalid(site.api.emit({ ...good, expires_at: { nanos: -1 } }), /^expires_at: /);
  await assert.rejects(site.api.emit(Buffer.from('\x0a\x01a\x12\x03"\xff"', "latin1")));

  assert.equal(await countEvents(site.postern), 0);
  assert.equal(await countUnrelayed(site), 0);
});

test("a batch is stored whole or not at all", async (t) => {
  const site = await alone(t);
  const good = { type: "a", payload: "{}" };
  const emitBatch = (...events) => site.api.emitBatch({ events });
  await site.emit({ idempotency_key: "taken" });

  await invalid(emitBatch(), /^events: /);
  await invalid(emitBatch(...Array(1001).fill(good)), /^events: .*1,?000/);
  await invalid(emitBatch(good, { ...good, payload: "{" }), /^events\[1\]\W+payload: /);
  await refused(emitBatch(good, { ...good, idempotency_key: "taken" }), "ALREADY_EXISTS");
  await refused(
    emitBatch(...Array(9).fill({ ...good, payload: stringOf(MIB) })),
    "RESOURCE_EXHAUSTED",
  );
  assert.equal(await countEvents(site.postern), 1);

  const { event_ids } = await emitBatch(...Array(1000).fill(good));
  assert.equal(new Set(event_ids).size, 1000);
  assert.equal(await countEvents(site.postern), 1001);
});

test("concurrent Emit calls share commits, and each answers after its own", async (t) => {
  const site = await alone(t);
  // While this lock stalls the first commits, the other calls pile up behind them.
  const session = await holdUpEmits(site);
  let answered = 0;
  const calls = range(200).map(() => overRpc(site, {}).then(() => answered++));
  await site.db.blockedBy(session);
  await invalid(overRpc(site, { type: "" }), /^type: /);
  assert.equal(answered, 0);
  await session.query("COMMIT");
  await Promise.all(calls);

  assert.equal(await countEvents(site), 200);
  assert.ok((await countEmitCommits(site)) <= 100);
});
