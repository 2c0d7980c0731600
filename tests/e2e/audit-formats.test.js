// The bodies of streams in ECS, GELF and CEF, as others' parsers and schemas read them.

import assert from "node:assert/strict";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { isIP } from "node:net";
import { join } from "node:path";

import { run, until } from "../harness/index.js";
import { append, ENTRY, parseLines, PERSONAL, SCOPE, stream } from "./audit-support.js";
import { pluck, sharing } from "./support.js";

const require = createRequire(import.meta.url);
const { EcsFlat, EcsVersion } = require("@elastic/ecs");
const GelfServer = require("graygelf/server");

const HOSTILE = [
  "x cn1=9 cs1=forged\nCEF:0|Postern|Audit|1|forged|forged|3|cn1=9",
  "ends in a backslash\\",
  "\\n \\= \\\\ | \\| = \r\n\t",
  '","_hash":"forged","event":{"hash":"forged"}}\n{"',
  " é \u2028 😀 \u0001 ",
];

// A context that names every field in which a format carries the chain.
const CONTEXT = JSON.stringify(
  { _hash: 1, _sequence: 2, _id: 3, event: { hash: 4 }, "event.sequence": 5, cs2: "a=b\\" },
  null,
  1,
);

const OCCURRED = { seconds: 1e9, nanos: 123_456_000 };

// Appends an ordinary entry and a hostile one for each text, and returns them with their lines.
async function send(site, audit_format) {
  const given = [
    { ...ENTRY, ...PERSONAL, idempotency_key: "once" },
    ...HOSTILE.map((text) => ({
      ...Object.fromEntries(
        ["actor", "actor_label", "target", "target_label", "ip", "idempotency_key"].map((name) => [
          name,
          text,
        ]),
      ),
      context: CONTEXT,
    })),
  ];
  const appended = await append(site, given.length, (n) => ({
    ...given[n],
    occurred_at: OCCURRED,
  }));
  const hook = await stream(site, 200, { audit_format });
  const request = await until(() =>
    hook.requests.find(({ text }) => text.includes(appended[0].hash)),
  );
  assert.ok(request.text.endsWith("\n"));
  const lines = request.text.slice(0, -1).split(/\r|\n/);
  assert.equal(lines.length, given.length);
  const entries = appended.map((entry, n) => ({
    ...entry,
    ...given[n],
    context: given[n].context.replaceAll("\n", " "),
  }));
  return { hook, entries, lines, type: request.headers["content-type"] };
}

const flatten = (value, path = []) =>
  typeof value === "object" && !Array.isArray(value)
    ? Object.entries(value).flatMap(([name, inner]) => flatten(inner, [...path, name]))
    : [[path.join("."), value]];

const isText = (value) => typeof value === "string";
const FITS_ECS_TYPE = {
  keyword: isText,
  match_only_text: isText,
  long: Number.isInteger,
  ip: isIP,
  date: (value) => !Number.isNaN(Date.parse(value)),
};

function assertEcs(document) {
  assert.equal(document.ecs.version, EcsVersion);
  for (const [name, value] of flatten(document)) {
    if (name.startsWith("postern.")) continue;
    const { type, allowed_values } = EcsFlat[name];
    assert.ok(FITS_ECS_TYPE[type](value), `${name} is not a ${type}`);
    if (allowed_values) assert.ok(pluck(allowed_values, "name").includes(value), name);
  }
}

async function readGelf(t, lines) {
  const server = new GelfServer();
  const socket = createSocket("udp4").bind(0, "127.0.0.1");
  t.after(() => socket.close());
  await once(socket, "listening");
  // The server cannot listen on a free port, so this socket does that for it.
  socket.on("message", (bytes) => server._message(bytes));
  const messages = [];
  for (const line of lines) {
    socket.send(line, socket.address().port, "127.0.0.1");
    messages.push(...(await once(server, "message")));
  }
  return messages;
}

// The rules of GELF 1.1's payload specification.
function assertGelf({ version, host, short_message, timestamp, level, ...additional }) {
  assert.deepEqual([version, typeof timestamp, level], ["1.1", "number", 6]);
  assert.ok(host && short_message);
  for (const [name, value] of Object.entries(additional)) {
    assert.match(name, /^_(?!id$)[\w.-]+$/);
    assert.match(typeof value, /^(string|number)$/);
  }
}

// Parses with rsyslog's liblognorm, which skips one character after the header.
async function readCef(t, lines) {
  const rules = join(t.directory(), "rules");
  writeFileSync(rules, "version=2\nrule=:%event:cef%\n");
  const input = lines.map((line) => `${line.replace("|3|", "|3| ")}\n`).join("");
  const { stdout } = await run("lognormalizer", ["-r", rules, "-e", "json"], { input });
  return pluck(parseLines(stdout), "event");
}

sharing("a stream's format", {}, (test) => {
  test("ECS has the schema's fields and types, whatever the text", async (site) => {
    const { entries, lines, type } = await send(site, "ECS");
    assert.equal(type, "application/x-ndjson");
    for (const [n, document] of lines.map((line) => JSON.parse(line)).entries()) {
      assertEcs(document);
      const { sequence, hash, action, ip, ...entry } = entries[n];
      const { scope, previous_hash, recorded_by, idempotency_key, target, target_label, context } =
        entry;
      assert.equal(document["@timestamp"], "2001-09-09T01:46:40.123456Z");
      assert.deepEqual(document.event, { ...document.event, sequence, hash, action });
      assert.deepEqual(document.user, { id: entry.actor, name: entry.actor_label });
      assert.deepEqual(document.source, { address: ip, ...(n === 0 && { ip }) });
      assert.deepEqual(document.postern, {
        scope,
        previous_hash,
        recorded_by,
        idempotency_key,
        target,
        target_label,
        context,
      });
    }
  });

  test("GELF has one message on each line, whatever the text", async (site) => {
    const { entries, lines } = await send(site, "GELF");
    const names = `sequence hash previous_hash environment scope recorded_by idempotency_key actor
      action target actor_label target_label ip context`.split(/\s+/);
    for (const [n, message] of (await readGelf(site.t, lines)).entries()) {
      assertGelf(message);
      assert.equal(message.timestamp, 1_000_000_000.123);
      for (const name of names) assert.equal(message[`_${name}`], entries[n][name], name);
    }
  });

  test("CEF escapes its extension, so that no text makes a field or an event", async (site) => {
    const { entries, lines, type } = await send(site, "CEF");
    assert.equal(type, "text/plain; charset=utf-8");
    const events = await readCef(site.t, lines);
    assert.equal(events.length, entries.length);
    for (const [n, { Extensions, ...header }] of events.entries()) {
      const entry = entries[n];
      assert.deepEqual(Object.values(header), [
        "Postern",
        "Audit",
        "1",
        entry.action,
        entry.action,
        "3",
      ]);
      const labelled = (key, name) => ({ [key]: String(entry[name]), [`${key}Label`]: name });
      assert.deepEqual(Extensions, {
        ...labelled("cn1", "sequence"),
        ...labelled("cs1", "hash"),
        ...labelled("cs2", "previous_hash"),
        ...labelled("cs3", "environment"),
        ...labelled("cs4", "scope"),
        ...labelled("cs5", "context"),
        ...labelled("flexString1", "recorded_by"),
        ...labelled("flexString2", "idempotency_key"),
        suid: entry.actor,
        suser: entry.actor_label,
        duid: entry.target,
        duser: entry.target_label,
        [n === 0 ? "src" : "shost"]: entry.ip,
        start: "1000000000123",
        rt: String(entry.recorded_at.seconds * 1000 + Math.floor(entry.recorded_at.nanos / 1e6)),
      });
    }
  });

  const ACTIONS_IN = {
    ECS: (t, lines) =>
      lines.map((line) => JSON.parse(line)).map((it) => assertEcs(it) ?? it.event.action),
    GELF: async (t, lines) => (await readGelf(t, lines)).map((it) => assertGelf(it) ?? it._action),
    CEF: async (t, lines) => pluck(await readCef(t, lines), "SignatureID"),
  };
  for (const [audit_format, actionsIn] of Object.entries(ACTIONS_IN)) {
    test(`${audit_format} carries notices, tests and erasures too`, async (site) => {
      await append(site, 1);
      await site.api.eraseAuditSubject({ subject: ENTRY.actor });
      const audit_output = { deny_actions: ["postern.*"], checkpoints: true };
      const hook = await stream(site, 200, { tenant: "acme", audit_format, audit_output });
      await site.api.checkpointAudit({ environment: site.environment, scopes: [SCOPE] });
      await hook.received(2);
      await site.api.sendTestEvent({ endpoint_id: hook.id });
      await until(() => hook.requests.some(({ text }) => text.includes("postern.stream.message")));
      const lines = pluck(hook.requests, "text").join("").trimEnd().split("\n");
      assert.match(lines[0], /actor_label.{1,3}ip.{1,3}context/);
      // The entry that records the test is filtered too, and may arrive before or after it.
      assert.deepEqual(
        [...new Set(await actionsIn(site.t, lines))],
        [
          ENTRY.action,
          ...["filtered", "checkpoint", "message"].map((name) => `postern.stream.${name}`),
        ],
      );
    });
  }
});
