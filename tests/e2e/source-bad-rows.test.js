// Rows of a source that cannot become events. Each is a dead letter, and blocks nothing.

import assert from "node:assert/strict";

import { MYSQL } from "../harness/index.js";
import { countEvents, emitWithId } from "../harness/storage/index.js";
import { finish, verdictOn } from "./history-support.js";
import { deadLetters, eventIds, idAt, sharingSources } from "./sources-support.js";
import { ago, HOUR, numbers, payloadOf, pluck, refused, Site } from "./support.js";

const INVALID_ROW = "postern.source.invalid_row";
const MIB = 1 << 20;

// It takes whatever it is given.
const LAX_LAYOUT = {
  id: "serial PRIMARY KEY",
  type: "text",
  payload: "bytes",
  tenant: "text",
  idempotency_key: "text",
  ordering_key: "text",
  deliver_at: "time",
  expires_at: "time",
  redact: "text",
  channels: "text",
  environment: "text",
};
const LAX_TABLE = {
  layout: LAX_LAYOUT,
  entry: {
    columns: { ...Object.fromEntries(Object.keys(LAX_LAYOUT).map((it) => [it, it])), order: "id" },
  },
};

const laxRow = ({ payload = "{}", ...fields }) => ({
  type: "test.event",
  payload: payload === null ? null : Buffer.from(payload),
  ...fields,
});

// Each with the field that its dead letter must blame.
const BAD_ROWS = [
  ...[
    null,
    "",
    "{",
    "{} {}",
    '"\0"',
    Buffer.from('"\xff"', "latin1"),
    "[".repeat(129) + "]".repeat(129),
    `"${"x".repeat(MIB - 1)}"`,
    // More than a whole step takes, and each byte of it needs an escape.
    "\x01".repeat(5 * MIB),
  ].map((payload) => [{ payload }, /payload/]),
  ...[null, "", "a b", "x".repeat(256), INVALID_ROW].map((type) => [{ type }, /type/]),
  [{ tenant: "é".repeat(128) }, /tenant/],
  [{ idempotency_key: "x".repeat(256) }, /idempotency_key/],
  [{ ordering_key: "x".repeat(256) }, /ordering_key/],
  [{ ordering_key: "k", deliver_at: ago(-HOUR) }, /ordering_key/],
  [{ deliver_at: ago(-HOUR), expires_at: ago(HOUR) }, /expires_at/],
  [{ deliver_at: "1900-01-01" }, /deliver_at/],
  ...["/a", '["a"]', "[1]"].map((redact) => [{ redact }, /redact/]),
  ...['["a b"]', '{"a":1}'].map((channels) => [{ channels }, /channels/]),
  [{ environment: "a b" }, /environment/],
];

const eventOf = ({ api }, { event_id }) => api.getEvent({ id: event_id });

const assertBlames = ({ last_error }, source, cause) => {
  const prefix = `source ${source.name}: `;
  assert.equal(last_error.slice(0, prefix.length), prefix);
  assert.match(last_error.slice(prefix.length), cause);
};

sharingSources("a source's bad rows", {}, (test) => {
  test("each kind is a dead letter that says why, and the rows around it go on", async (site, team) => {
    const source = await team.adopt(LAX_TABLE);
    const hook = await site.hook(200, { ordered: true });
    await source.insert([laxRow({ id: 1000, payload: '{"n":1}', ordering_key: "k" })]);
    await source.insert([laxRow({ id: 1, payload: '{"n":0}', ordering_key: "k" })]);
    for (const [i, [fields]] of BAD_ROWS.entries()) {
      await source.insert([laxRow({ id: 100 + i, ...fields })]);
    }
    await team.list(source).emptied();

    const letters = await deadLetters(site, BAD_ROWS.length);
    const blamed = new Set();
    for (const letter of letters) {
      const kept = JSON.parse((await eventOf(site, letter)).payload);
      assert.deepEqual([letter.type, kept.source], [INVALID_ROW, source.name]);
      assertBlames(letter, source, BAD_ROWS[kept.row.id - 100][1]);
      blamed.add(kept.row.id);
    }
    assert.deepEqual([letters.length, blamed.size], [BAD_ROWS.length, BAD_ROWS.length]);
    assert.deepEqual(numbers(await hook.received(2)), [0, 1]);
  });

  test("its text is kept, and it can be discarded but not requeued", async (site, team) => {
    const source = team.list(await team.adopt());
    const hook = await site.hook(200, { types: ["*", INVALID_ROW] });
    const row = { type: "invoice.paid", payload: '{"🐎": \\ \n', tenant: "acme" };
    await source.insert([row]);
    const [letter] = await deadLetters(site, 1);
    const { payload, state, source: name } = await eventOf(site, letter);
    assert.deepEqual([state, name], ["DEAD_LETTERED", source.name]);
    for (const column in row) assert.equal(JSON.parse(payload).row[column], row[column]);

    const { event_id } = letter;
    await refused(site.api.requeueDeadLetter({ event_id }), "FAILED_PRECONDITION");
    await finish(site.api.discardUnsent, { event_id, confirm: true });
    assert.deepEqual((await site.api.listDeadLetters()).dead_letters, []);
    await site.roundTrip();
    assert.deepEqual(hook.requests, []);
  });

  test("a confined source reaches no other environment", async (site, team) => {
    const source = team.list(await team.install());
    const other = await Site.create(site.t, site.postern);
    const hook = await site.hook();
    await source.emit({ environment: other.environment });
    const own = await source.emit({ environment: site.environment });
    const [letter] = await deadLetters(site, 1);
    assert.equal(letter.type, INVALID_ROW);
    assertBlames(letter, source, /environment/);
    assert.deepEqual(eventIds(await hook.received(1)), [own]);
    assert.equal(await countEvents(other), 0);
  });

  test("a type that the catalogue refuses waits for a requeue, under its own id", async (site, team) => {
    const source = team.list(await team.install());
    const hook = await site.hook();
    await site.api.setType({ type: { name: "known" } });
    await site.api.configureCatalog({ refuse_unknown_types: true });
    const event_id = await source.emit({ type: "unknown", payload: '{"a": 1.10}', tenant: "acme" });
    const known = await source.emit({ type: "known" });
    const [letter] = await deadLetters(site, 1);
    assert.deepEqual([letter.event_id, letter.type, letter.tenant], [event_id, "unknown", "acme"]);
    assertBlames(letter, source, /type/);
    assert.deepEqual(eventIds(await hook.received(1)), [known]);

    await site.api.requeueDeadLetter({ event_id });
    const [, request] = await hook.received(2);
    assert.deepEqual([request.json.event_id, payloadOf(request)], [event_id, '{"a": 1.10}']);
  });

  test("a reused idempotency key waits for a requeue, and stays the first event's", async (site, team) => {
    const source = await team.install();
    const hook = await site.hook();
    const keyed = { idempotency_key: "k" };
    const first = await source.emit(keyed);
    const reused = [await source.emit({ ...keyed, payload: "{ }" })];
    await team.list(source).emptied();
    reused.push(await source.emit({ ...keyed, type: "other" }));
    const letters = await deadLetters(site, 2);
    assert.deepEqual(pluck(letters, "event_id").sort(), reused.sort());
    for (const letter of letters) assertBlames(letter, source, /idempotency_key/);

    for (const event_id of reused) await site.api.requeueDeadLetter({ event_id });
    assert.deepEqual(eventIds(await hook.received(3)).sort(), [first, ...reused].sort());
    assert.equal(await site.emit(keyed), first);
  });

  test("a requeue does not send a scheduled event early", async (site, team) => {
    const source = team.list(await team.install());
    const hook = await site.hook();
    await site.emit({ idempotency_key: "k" });
    const event = { idempotency_key: "k", type: "other", deliver_at: ago(-HOUR) };
    const event_id = await source.emit(event);
    await deadLetters(site, 1);
    await site.api.requeueDeadLetter({ event_id });
    await site.roundTrip();
    await verdictOn(hook, event_id, "NOT_DUE");
    assert.ok(!eventIds(hook.requests).includes(event_id));
  });

  async function assertGivenNewIds(site, source, ids) {
    const hook = await site.hook(200, { types: ["renamed"] });
    for (const [n, id] of ids.entries()) {
      await emitWithId(source, id, { type: "renamed", payload: `{"n":${n}}` });
    }
    for (const letter of await deadLetters(site, ids.length)) {
      assertBlames(letter, source, /\bid\b|event_id/);
      assert.ok(!ids.includes(letter.event_id));
      await site.api.requeueDeadLetter({ event_id: letter.event_id });
    }
    assert.deepEqual(numbers(await hook.received(ids.length)).sort(), [...ids.keys()]);
    await source.emptied();
  }

  test("an id from an impossible time is replaced, and waits for a requeue", async (site, team) => {
    const times = [new Date("2019-12-31"), ago(-HOUR)];
    const ids = [...times.map(idAt), `evt_${"0".repeat(32)}`, `evt_${"f".repeat(32)}`];
    await assertGivenNewIds(site, team.list(await team.install()), ids);
  });

  test("so is an id that another event has, which is left as it was", async (site, team) => {
    const other = await Site.create(site.t, site.postern);
    const ids = [await site.emit(), await other.emit()];
    await assertGivenNewIds(site, team.list(await team.install()), ids);
    for (const [i, { api }] of [site, other].entries()) {
      const { type, source } = await api.getEvent({ id: ids[i] });
      assert.deepEqual([type, source], ["test.event", ""]);
    }
  });

  test("of two rows with one id, the second is given another", async (site, team) => {
    const source = await team.install();
    const hook = await site.hook();
    const id = idAt(new Date());
    for (const type of ["first", "second"]) await emitWithId(source, id, { type });
    await team.list(source).emptied();
    const [{ json }] = await hook.received(1);
    assert.deepEqual([json.event_id, json.type], [id, "first"]);
    assert.deepEqual(pluck(await deadLetters(site, 1), "type"), ["second"]);
  });

  test("a malformed id is replaced, and waits for a requeue", async (site, team) => {
    const ids = ["evt_", "42", `evt_${"g".repeat(32)}`, "123e4567-e89b-12d3-a456-426614174000"];
    await assertGivenNewIds(site, team.list(await team.install()), ids);
  });

  test(
    "text that PostgreSQL could not hold is a dead letter too",
    async (site, team) => {
      const source = team.list(await team.install());
      await source.emit({ tenant: "a\0b" });
      const [letter] = await deadLetters(site, 1);
      assertBlames(letter, source, /tenant/);
      assert.equal(JSON.parse((await eventOf(site, letter)).payload).row.tenant, "a\0b");
      await source.emptied();
    },
    [MYSQL],
  );
});
