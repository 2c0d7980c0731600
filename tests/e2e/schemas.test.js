// A type's JSON Schema, and what becomes of events that do not fit it.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";

import { scrape, startReceiver, until } from "../harness/index.js";
import { allOf, relayed } from "./history-support.js";
import { openPortal, SHOWN } from "./portal-support.js";
import { invalid, payloadOf, pluck, refused, sharing } from "./support.js";

const DRAFT_7 = "http://json-schema.org/draft-07/schema#";
const TOTAL = { type: "object", required: ["total"], properties: { total: { type: "number" } } };
const VIOLATION = "/total: type: must be number";

const type = "test.event";
const FITS = '{"total":1}';
const MISFITS = '{"total":"1"}';

const setSchema = ({ api }, schema, schema_mode, fields) =>
  api.setType({ type: { name: type, schema: JSON.stringify(schema), schema_mode, ...fields } });

const violationOf = async ({ api }, schema, payload) =>
  (await api.checkPayload({ type, schema: JSON.stringify(schema), payload })).violation;

const deadLetters = ({ api }, count) =>
  until(async () => {
    const letters = await allOf(api.listDeadLetters);
    return letters.length >= count && letters;
  }, `${count} dead letters`);

async function violationsCounted({ postern, environment }, mode) {
  const samples = Object.entries(await scrape(postern.replicas.dispatcher[0]));
  const parts = ["postern_schema_violations_total{", environment, `"${type}"`, `"${mode}"`];
  return samples.find(([name]) => parts.every((part) => name.includes(part)))?.[1] ?? 0;
}

function fileOf(site, value) {
  const path = join(site.t.directory(), "file.json");
  writeFileSync(path, `\ufeff${JSON.stringify(value, null, 2).replaceAll("\n", "\r\n")}\r\n`);
  return `@${path}`;
}

function modeTests(test) {
  test("with off, a misfit goes unremarked", async (site) => {
    await setSchema(site, TOTAL, "OFF");
    const hook = await site.hook();
    const id = await site.emit({ payload: MISFITS });
    await hook.received(1);
    assert.equal((await site.api.getEvent({ id })).schema_violation, "");
  });

  test("with warn, it goes, and is counted and shown with its pointer and rule", async (site) => {
    await setSchema(site, TOTAL, "WARN");
    const hook = await site.hook();
    const [bad, good] = [await site.emit({ payload: MISFITS }), await site.emit({ payload: FITS })];
    await hook.received(2);

    const events = await allOf(site.api.listEvents);
    assert.deepEqual(
      events.map(({ id, schema_violation }) => [id, schema_violation]),
      [
        [good, ""],
        [bad, VIOLATION],
      ],
    );
    assert.ok((await site.api.explainEvent({ id: bad })).summary.includes(VIOLATION));
    await until(async () => (await violationsCounted(site, "warn")) === 1);
  });

  test("with enforce, it is a dead letter until the schema is mended", async (site) => {
    await setSchema(site, TOTAL, "ENFORCE");
    const hook = await site.hook();
    const host = await site.db.begin();
    const event_id = await site.emit({ payload: MISFITS, ordering_key: "k" }, host);
    await site.emit({ payload: FITS, ordering_key: "k" }, host);
    assert.equal((await host.query("COMMIT")).command, "COMMIT");

    const [letter] = await deadLetters(site, 1);
    assert.deepEqual([letter.event_id, letter.last_error], [event_id, `schema: ${VIOLATION}`]);
    const { state, summary } = await site.api.explainEvent({ id: event_id });
    assert.equal(state, "DEAD_LETTERED");
    assert.ok(summary.includes(VIOLATION), summary);
    await until(async () => (await violationsCounted(site, "enforce")) === 1);

    await site.api.requeueDeadLetter({ event_id });
    await deadLetters(site, 1);
    await hook.settled(1);
    assert.deepEqual(hook.requests.map(payloadOf), [FITS]);

    await setSchema(site, { type: "object" }, "ENFORCE");
    await site.api.requeueDeadLetter({ event_id });
    assert.equal(payloadOf((await hook.received(2))[1]), MISFITS);
    assert.equal((await site.api.getEvent({ id: event_id })).schema_violation, "");
  });

  test("a violation shows neither a redacted value nor a key inside one", async (site) => {
    const secret = randomUUID();
    const properties = { card: { additionalProperties: { type: "number" } }, code: { const: "a" } };
    await setSchema(site, { properties }, "ENFORCE", { redact: ["/card"] });
    await site.emit({ payload: `{"card":{"${secret}":"${secret}"}}` });
    await site.emit({ payload: `{"code":"${secret}"}`, redact: ["/code"] });

    const letters = await deadLetters(site, 2);
    const pointers = letters.map(({ last_error }) => last_error.split(": ")[1]);
    assert.deepEqual(pointers.sort(), ["/card", "/code"]);
    const checked = await site.api.checkEvents({ type });
    const shown = [letters, checked, await allOf(site.api.listEvents)];
    assert.ok(!JSON.stringify(shown).includes(secret));
    for (const { log } of site.postern.services) assert.ok(!log.includes(secret));
  });

  test("a schema that never finishes fails its own event, and no other", async (site) => {
    await setSchema(site, { pattern: "^(a+)+$" }, "ENFORCE");
    const hook = await site.hook();
    const payloads = ['"a"', `"${"a".repeat(64)}b"`, '"aa"'];
    const ids = await site.emitMany(3, (n) => ({ payload: payloads[n] }));
    await hook.received(2);
    const [{ event_id, last_error }] = await deadLetters(site, 1);
    assert.equal(event_id, ids[1]);
    assert.match(last_error, /^schema: /);
  });

  test("a portal sees the schema, but not how the host uses it", async (site) => {
    const portal = await openPortal(site);
    const fields = { name: SHOWN.type, customer_visible: true, search: ["/total"] };
    await setSchema(site, TOTAL, "WARN", fields);
    const id = await site.emit({ ...SHOWN, payload: MISFITS });
    await relayed(site);

    const [{ schema, schema_mode, search }] = await allOf(portal.api.listTypes);
    assert.deepEqual(
      [JSON.parse(schema), schema_mode, search],
      [TOTAL, "SCHEMA_MODE_UNSPECIFIED", []],
    );
    const seen = [
      portal.api.getEvent({ id }),
      portal.api.explainEvent({ id }),
      portal.api.listEvents(),
    ];
    assert.doesNotMatch(JSON.stringify(await Promise.all(seen)), /must be number/);
  });
}

function dialectTests(test) {
  test("2020-12 is the default, and draft 7 is read when it is named", async (site) => {
    const number = { type: "number" };
    for (const [schema, fits, misfits, violation] of [
      [{ prefixItems: [number] }, '[1,"a"]', '["a"]', /^\/0: type/],
      [{ $schema: DRAFT_7, items: [number] }, '[1,"a"]', '["a"]', /^\/0: type/],
      [{ unevaluatedProperties: false }, "{}", '{"a":1}', /unevaluatedProperties/],
      [{ $ref: "#/$defs/n", $defs: { n: number } }, "1", "null", /^\(root\): type/],
      [{ type: "array", items: { $ref: "#" } }, "[[[]]]", "[[1]]", /^\/0\/0: type/],
      [{ properties: { "a/b": number } }, "{}", '{"a/b":[]}', /^\/a~1b: type/],
      [{ type: "string", format: "email", "x-note": 1 }, '"no address"', "1", /type/],
      [{ type: "integer" }, "9007199254740993", "1.5", /type/],
      [{ required: ["toString"] }, '{"toString":1}', "{}", /required/],
    ]) {
      assert.equal(await violationOf(site, schema, fits), "", JSON.stringify(schema));
      assert.match(await violationOf(site, schema, misfits), violation);
    }
  });

  test("a pattern may have needless escapes, and nullable needs no type", async (site) => {
    for (const [schema, fits, misfits] of [
      [{ pattern: String.raw`^\d+\-\_$` }, '"12-_"', '"12"'],
      [{ nullable: true, minimum: 1 }, "null", "0"],
    ]) {
      await setSchema(site, schema, "WARN");
      assert.equal(await violationOf(site, schema, fits), "");
      assert.match(await violationOf(site, schema, misfits), /pattern|minimum/);
    }
  });

  test("a schema that is invalid, or that the example breaks, is refused", async (site) => {
    const elsewhere = await startReceiver(site.t, { status: 200, body: "{}" });
    for (const schema of [
      { type: "whole" },
      { pattern: "(" },
      { $ref: "#/$defs/absent" },
      { $ref: elsewhere.url },
      { $schema: elsewhere.url },
      [],
    ]) {
      await invalid(setSchema(site, schema), /schema: /);
    }
    assert.deepEqual(elsewhere.requests, []);
    await invalid(site.api.setType({ type: { name: type, schema: "{" } }), /schema: /);
    await invalid(site.api.setType({ type: { name: type, schema_mode: "WARN" } }), /schema/);
    await invalid(setSchema(site, TOTAL, "OFF", { example: MISFITS }), /example.*must be number/);
    assert.deepEqual(await allOf(site.api.listTypes), []);

    await setSchema(site, TOTAL, "OFF", { example: FITS });
    for (const change of [{ example: MISFITS }, { schema: "false" }]) {
      const update_mask = { paths: Object.keys(change) };
      await invalid(site.api.setType({ type: { name: type, ...change }, update_mask }), /example/);
    }
  });
}

function checkTests(test) {
  const check = (site, ...args) => site.run(["types", "check", ...args], { check: false });

  test("types check tells a host's CI whether a payload fits", async (site) => {
    await site.run([
      "types",
      "set",
      type,
      "--schema",
      fileOf(site, TOTAL),
      "--schema-mode",
      "warn",
    ]);
    assert.equal((await check(site, type, fileOf(site, { total: 1 }))).code, 0);
    const { code, stdout, stderr } = await check(site, type, MISFITS);
    assert.equal(code, 1);
    assert.ok((stdout + stderr).includes(VIOLATION));
    assert.equal((await check(site, "uncatalogued", FITS)).code, 3);

    const reader = await site.clientWith(["READ"]);
    assert.equal((await reader.checkPayload({ type, payload: MISFITS })).violation, VIOLATION);
    await refused(reader.checkPayload({ type, payload: FITS, schema: "{}" }), "PERMISSION_DENIED");
  });

  test("a past event with fields to redact is skipped, even before they are blanked", async (site) => {
    const hook = await site.hook();
    await hook.pause();
    const id = await site.emit({ payload: MISFITS, redact: ["/total"] });
    await site.emit({ payload: FITS });
    await hook.written(2);

    const page = await site.api.checkEvents({ type, schema: JSON.stringify(TOTAL) });
    assert.deepEqual([page.checked, page.skipped_redacted, page.misfits], [1, 1, []]);
    assert.equal((await site.api.getEvent({ id })).blanked, false);
  });

  test("types check tries a new schema on past events, and changes nothing", async (site) => {
    const ids = await site.emitMany(1200, (n) => ({ payload: n % 1100 === 7 ? MISFITS : FITS }));
    await site.emit({ type: "another", payload: MISFITS });
    const id = await site.emit({ payload: FITS, redact: ["/total"] });
    await until(async () => (await site.api.getEvent({ id })).blanked);
    const since = ["--since", "7d"];

    const { code, stdout } = await check(site, type, "--schema", fileOf(site, TOTAL), ...since);
    assert.equal(code, 1);
    assert.deepEqual(stdout.match(/evt_\w+/g).sort(), [ids[7], ids[1107]].sort());
    assert.ok(stdout.includes(VIOLATION));
    assert.match(stdout, /\b1,?200\b/);
    assert.equal((await check(site, type, "--schema", '{"type":"object"}', ...since)).code, 0);
    assert.equal((await check(site, type, "--schema", '{"type":1}', ...since)).code, 3);

    const { events } = await site.api.listEvents({ page_size: 500 });
    assert.deepEqual(new Set(pluck(events, "schema_violation")), new Set([""]));
    assert.deepEqual(await allOf(site.api.listTypes), []);
  });
}

sharing("schemas", { settings: { metrics_listen: "127.0.0.1:0", log_level: "debug" } }, (test) => {
  for (const declare of [modeTests, dialectTests, checkTests]) declare(test);
});
