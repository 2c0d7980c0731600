import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";

import { millis } from "../harness/index.js";
import { slowDownEmits } from "../harness/storage/index.js";
import { allOf, cliError } from "./history-support.js";
import { pluck, range, sharing } from "./support.js";

const line = (n, fields) => JSON.stringify({ type: "a", payload: { n }, ...fields });

const emit = (site, input, ...flags) =>
  site.run(["emit", "--file", "-", ...flags], { input, check: false });

async function emitted(site, input, ...flags) {
  const { code, stderr } = await emit(site, input, ...flags);
  assert.equal(code, 0, stderr);
}

// Oldest first.
const stored = async ({ api }) => (await allOf(api.listEvents, { page_size: 500 })).reverse();
const count = async (site) => (await stored(site)).length;

sharing("emit --file", { replicas: { sender: 0 } }, (test) => {
  test("a line's fields reach the event, and its payload keeps its bytes", async (site) => {
    const payloads = ['{"z":1,  "é":1.10,"n":9007199254740993,"e":1e999}', '"{a\\"}"', "null"];
    const fields = {
      tenant: "own",
      idempotency_key: "once",
      ordering_key: "k",
      redact: ["/code"],
      traceparent: "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01",
    };
    const input = [
      line(0, { ...fields, expires_at: "2999-01-31T09:00:00Z" }),
      ...payloads.map((payload) => `{"payload": ${payload} , "type":"b"}`),
    ];
    await emitted(site, input.join("\n"), "--tenant", "fallback");

    const [first, ...rest] = await stored(site);
    assert.deepEqual(first, { ...first, ...fields });
    assert.equal(millis(first.expires_at), Date.parse("2999-01-31T09:00:00Z"));
    assert.deepEqual(pluck(rest, "payload"), payloads);
    assert.deepEqual(pluck(rest, "tenant"), Array(3).fill("fallback"));
  });

  test("a file reads the same from Windows or with blank lines, and makes no duplicates", async (site) => {
    const rows = [line(0), line(1), line(1), line(2)];
    const file = join(site.t.directory(), "my events.jsonl");
    for (const text of [
      `${rows.join("\n")}\n`,
      rows.join("\n"),
      `\ufeff${rows.join("\r\n")}\r\n`,
      `\ufeff\r\n\n${rows.join("\r\n \t\r\n")}\n\n`,
    ]) {
      writeFileSync(file, text);
      await site.run(["emit", "--file", file]);
      assert.deepEqual(
        pluck(await stored(site), "payload"),
        [0, 1, 1, 2].map((n) => `{"n":${n}}`),
      );
    }
    await emitted(site, rows.join("\n"), "--batch", "second");
    await emitted(site, rows.join("\n"), "--batch", "second");
    await emitted(site, rows.join("\n"), "--tenant", "acme");
    assert.equal(await count(site), 12);
  });

  test("a long file stops at its bad line, and once mended adds only the rest", async (site) => {
    const rows = range(3000).map((n) => line(n));
    const { code, stderr } = await emit(
      site,
      ["", ...rows.slice(0, 2500), "{oops", ...rows.slice(2500)].join("\n"),
    );
    assert.equal(code, 1);
    assert.match(stderr, /line 2502\b/);
    assert.equal(await count(site), 2500);

    const { stdout } = await emit(site, rows.join("\n"));
    assert.match(stdout, /\b500\b/);
    assert.deepEqual(
      (await stored(site)).map(({ payload }) => JSON.parse(payload).n),
      range(3000),
    );
  });

  test("every kind of bad line is named, with its cause, and the lines before it are stored", async (site) => {
    await site.emit({ idempotency_key: "taken" });
    for (const [i, [bad, cause]] of [
      ["[1]", /object/],
      [`${line(0)} ${line(1)}`, /JSON/],
      ['{"type":"a"}', /payload/],
      ['{"payload":1}', /type/],
      [line(0, { payload: '{"a":1}' }), /payload: is a string that holds JSON/],
      [line(0, { tenat: "acme" }), /tenat/],
      [line(0, { tenant: 7.5 }), /tenant: must be a string/],
      [line(0, { type: "a b" }), /type: /],
      [line(0, { deliver_at: "tomorrow" }), /deliver_at: must be a time with its zone/],
      [line(0, { idempotency_key: "taken" }), /idempotency_key/],
      [line("x".repeat(2 ** 20)), /payload: /],
      [Buffer.from(line("é"), "latin1"), /UTF-8/],
    ].entries()) {
      const parts = [`${line(i)}\n\n`, bad, `\n${line("after")}\n`];
      const { code, stderr } = await emit(site, Buffer.concat(parts.map((it) => Buffer.from(it))));
      assert.equal(code, 1, stderr);
      assert.match(stderr, /line 3\b/);
      assert.match(stderr, cause);
      assert.equal(await count(site), i + 2, stderr);
    }
  });

  test("an array is taken as its elements, however it is laid out", async (site) => {
    const events = range(3).map((n) => ({ type: "a", payload: n, idempotency_key: `k${n}` }));
    const pretty = JSON.stringify(events, null, 2);
    for (const text of [
      JSON.stringify(events),
      `\ufeff\r\n${pretty.replaceAll("\n", "\r\n")}`,
      "[]",
    ])
      await emitted(site, text);
    assert.deepEqual(pluck(await stored(site), "payload"), ["0", "1", "2"]);

    const bad = await emit(site, `\n${pretty.replace('"payload": 1', '"paylod": 1')}`);
    assert.match(bad.stderr, /element \[1\]: line 8: payload/);
    assert.match((await emit(site, pretty.slice(0, -1))).stderr, /the array: /);
  });

  test("whole numbers are ids, spaces around a tenant get a warning, and CSV is named", async (site) => {
    await emitted(site, '{"type":"a","payload":1,"tenant":9007199254740993,"ordering_key":7}');
    const spaced = await emit(site, `${line(1)}\n${line(2, { tenant: "acme " })}`);
    assert.match(spaced.stderr, /warning: line 2: tenant: has spaces/);
    const noBreak = await emit(site, line(3, { tenant: "acme\u00a0" }), "--dry-run");
    assert.match(noBreak.stderr, /tenant: has spaces/);
    assert.deepEqual(pluck(await stored(site), "tenant"), ["9007199254740993", "", "acme "]);
    assert.match((await emit(site, "type,payload\na,1")).stderr, /JSON Lines or a JSON array.*CSV/);
  });

  test("a dry run checks and counts, and stores nothing", async (site) => {
    assert.equal((await emit(site, `${line(1)}\n${line(2)}`, "--dry-run")).stdout, "2 valid\n");
    const { code, stderr } = await emit(
      site,
      `${line(1)}\n${line(2, { type: "a b" })}`,
      "--dry-run",
    );
    assert.equal(code, 1);
    assert.match(stderr, /line 2: type: /);
    assert.equal(await count(site), 0);
  });

  test("large lines are sent in calls that the relay accepts", async (site) => {
    await emitted(
      site,
      range(12)
        .map((n) => line(String(n).padEnd(1e6)))
        .join("\n"),
    );
    assert.equal(await count(site), 12);
  });

  test("a slow run shows its progress", async (site) => {
    await slowDownEmits(site, "slow", 1.1);
    const rows = range(1001).map((n) => line(n, { type: n ? "a" : "slow" }));
    assert.match((await emit(site, rows.join("\n"))).stderr, /1000/);
  });

  test("a file that cannot be read says why", async (site) => {
    const directory = site.t.directory();
    writeFileSync(join(directory, "wide"), Buffer.from(`\ufeff${line(0)}\r\n`, "utf16le"));
    assert.match(await cliError(site, `emit --file ${directory}/wide`), /UTF-16/);
    assert.match(await cliError(site, `emit --file ${directory}/absent`), /absent: No such file/);
    assert.match(await cliError(site, `emit --file ${directory}`), /Is a directory/);
    await emitted(site, "");
    assert.equal(await count(site), 0);
  });

  test("a batch counts the events that an earlier call had stored", async ({ api }) => {
    const events = ["a", "b", ""].map((key) => ({ type: "a", payload: "1", idempotency_key: key }));
    assert.equal((await api.emitBatch({ events: events.slice(1) })).already_stored, 0);
    assert.equal((await api.emitBatch({ events })).already_stored, 1);
  });
});
