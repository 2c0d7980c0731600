import assert from "node:assert/strict";

import { allOf } from "./history-support.js";
import { numbers, payloadOf, pluck, range, sharing } from "./support.js";

// A plain array is stored as a set, and one with any other field an element at a time.
const WAYS = Object.entries({ plain: {}, "with channels": { channels: ["a"] } });

// `payload` is JSON text, which goes into the array as it is.
const arrayOf = (site, events) =>
  `[${events.map(({ payload = "{}", ...fields }) => {
    const rest = JSON.stringify({ type: "a", environment: site.environment, ...fields });
    return `{"payload": ${payload}, ${rest.slice(1)}`;
  })}]`;

async function emitMany(site, events, session = site.db) {
  const { rows } = await session.query("SELECT postern.emit_many($1) AS ids", [
    arrayOf(site, events),
  ]);
  return rows[0].ids;
}

const stored = ({ api }) => allOf(api.listEvents);

sharing("postern.emit_many()", {}, (test) => {
  for (const [way, more] of WAYS) {
    test(`${way}, it returns the ids and keeps the order`, async (site) => {
      const hook = await site.hook(200, { tenant: "7", ordered: true });
      const ids = await emitMany(
        site,
        range(40).map((n) => ({ payload: `{"n":${n}}`, tenant: 7, ordering_key: "k", ...more })),
      );
      const requests = await hook.received(40);
      assert.deepEqual(numbers(requests), range(40));
      assert.deepEqual(pluck(pluck(requests, "json"), "event_id"), ids);
    });

    test(`${way}, it keeps each payload's bytes`, async (site) => {
      const hook = await site.hook();
      const payloads = [
        '{"z": 1.50,\n  "a": 9007199254740993, "a": "\\u00e9 é"}',
        '["\\u0000", "\\\\u0000", "\\ud800", "~t", "\\n~u"]',
        "1e999",
        "[".repeat(128) + "]".repeat(128),
      ];
      const sent = new Map();
      for (const payload of payloads) {
        for (const given of [payload, JSON.stringify(payload)])
          sent.set((await emitMany(site, [{ payload: given, ...more }]))[0], payload);
      }
      for (const request of await hook.received(sent.size))
        assert.equal(payloadOf(request), sent.get(request.json.event_id));
    });

    test(`${way}, it names the element at fault, and stores none`, async (site) => {
      for (const [bad, message] of [
        [{ type: "a b" }, /^events\[1\]\.type: must be/],
        [{ type: "postern.a" }, /^events\[1\]\.type: .*reserved/],
        [{ type: undefined }, /^events\[1\]\.type: /],
        [{ payload: "null" }, /^events\[1\]\.payload: is required/],
        [{ payload: '"text"' }, /^events\[1\]\.payload: is not valid JSON/],
        [{ payload: "[".repeat(129) + "]".repeat(129) }, /^events\[1\]\.payload: .*128/],
        [{ payload: `["${"x".repeat(2 ** 20)}"]` }, /^events\[1\]\.payload: .*1 MiB/],
        [{ tenant: "é".repeat(128) }, /^events\[1\]\.tenant: /],
        [{ ordering_key: "x".repeat(256) }, /^events\[1\]\.ordering_key: /],
        [{ environment: "a/b" }, /^events\[1\]\.environment: /],
        [{ environment: "" }, /^events\[1\]\.environment: /],
        [{ tenat: "acme" }, /^events\[1\]\.tenat: is not a field/],
        [{ tenat: null }, /^events\[1\]\.tenat: is not a field/],
        [{ payload: '1, "payload": 2' }, /^events\[1\]: has a field twice/],
        [
          { payload: `"${"[".repeat(200_000)}${"]".repeat(200_000)}"` },
          /^events\[1\]\.payload: .*128/,
        ],
        [{ deliver_at: "soon" }, /^events\[1\]: .*"soon"/],
      ]) {
        await assert.rejects(emitMany(site, [more, bad, {}]), { code: "22023", message });
      }
      assert.deepEqual(await stored(site), []);
    });

    test(`${way}, it heeds the catalogue`, async (site) => {
      await site.run(["types", "set", "a", "--redact", "/code"]);
      await site.api.configureCatalog({ refuse_unknown_types: true });
      await assert.rejects(emitMany(site, [more, { type: "b" }]), /events\[1\]\.type: b is not in/);
      const [id] = await emitMany(site, [{ payload: '{"code": 1}', ...more }]);
      assert.deepEqual((await site.api.getEvent({ id })).redact, ["/code"]);
    });
  }

  test("a repeated key gives the first id, and a reused one is refused", async (site) => {
    const [first, other, again] = await emitMany(site, [
      { idempotency_key: "k" },
      {},
      { idempotency_key: "k" },
    ]);
    assert.equal(again, first);
    await assert.rejects(emitMany(site, [{}, { idempotency_key: "k", type: "b" }]), {
      code: "23505",
      message: /^events\[1\]\.idempotency_key: /,
    });
    assert.deepEqual(pluck(await stored(site), "id"), [other, first]);
  });

  test("it takes text, json and jsonb, and only an array of objects", async (site) => {
    for (const cast of ["text", "json", "jsonb"])
      await site.db.query(`SELECT postern.emit_many($1::${cast})`, [arrayOf(site, [{}])]);
    assert.equal((await stored(site)).length, 3);
    assert.deepEqual(await emitMany(site, []), []);
    for (const bad of ["{}", "null", null, "[1]"])
      await assert.rejects(site.db.query("SELECT postern.emit_many($1)", [bad]), { code: "22023" });
  });
});
