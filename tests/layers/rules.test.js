import assert from "node:assert/strict";
import { test } from "node:test";

import { check, DOMAIN, include, inNamespace, PLATFORM, STORE } from "./support.js";

/** @typedef {[path: string, text: string, line?: number]} Case */

/**
 * Each case is a file that must break this rule at its line, and the tree must break no other.
 * @type {(rule: string, cases: Case[]) => void}
 */
function breaks(rule, cases) {
  const { status, faults } = check(Object.fromEntries(cases));
  const wanted = cases.map(([path, , line = 1]) => `${path}:${line}: ${rule}`);
  assert.deepEqual(faults.sort(), wanted.sort());
  assert.equal(status, 1);
}

/** @type {(cases: Case[]) => void} */
function passes(cases) {
  assert.deepEqual(check(Object.fromEntries(cases)), { status: 0, faults: [] });
}

/** @type {(pattern: string, texts: string[], line?: number) => Case[]} */
const filesLike = (pattern, texts, line) =>
  texts.map((text, i) => [pattern.replace("*", `case_${i}`), text, line]);

const STATEMENT = `${STORE}/queue/*.sql`;
const OWNERS = `${STORE}/owners.txt`;

test("a sound tree passes", () => passes([]));

test("includes point down, and programs do not include each other", () => {
  breaks("layer-order", [
    [`${PLATFORM}/a.h`, `#pragma once\n\n${include(`${DOMAIN}/ids.h`)}`, 3],
    [`${DOMAIN}/a.h`, include(`${STORE}/age.h`)],
    [`${DOMAIN}/b.h`, include("../store/age.h")],
    [`${STORE}/a.h`, "#include <services/admin/call.h>"],
    ["services/relay/a.h", include("services/admin/call.h")],
    ["services/relay/b.h", include("cli/config.h")],
    ["cli/a.h", include("services/admin/call.h")],
    ["cli/b.h", include("tests/support/status.h")],
    ["libs/common/util/a.h", ""],
  ]);
});

test("the domain includes nothing that does I/O", () => {
  const folders = ["db", "rpc", "service", "loop", "metrics"];
  const includes = folders.map((folder) => include(`${PLATFORM}/${folder}/a.h`));
  breaks("domain-io", filesLike(`${DOMAIN}/*.h`, includes));
});

test("the platform includes none of Postern's protos", () => {
  breaks("platform-protos", [[`${PLATFORM}/a.h`, include("postern/v1/key.pb.h")]]);
});

test("the sender includes nothing that reaches the database or a key", () => {
  const folders = [STORE, `${PLATFORM}/db`, `${DOMAIN}/wire`, `${DOMAIN}/kinds/http`];
  const includes = folders.map((folder) => include(`${folder}/a.h`));
  breaks("sender-trust", filesLike("services/sender/*.h", includes));
});

test("a cycle among folders is reported at each of its includes", () => {
  const { faults } = check({
    [`${PLATFORM}/a.h`]: include(`${PLATFORM}/db/other.h`),
    [`${DOMAIN}/policy/a.h`]: include(`${DOMAIN}/wire/other.h`),
    "cli/dev/a.h": include("cli/commands/other.h"),
  });
  const files = [
    "cli/commands/run.cc",
    "cli/dev/a.h",
    `${DOMAIN}/guard/guard.h`,
    `${DOMAIN}/policy/a.h`,
    `${DOMAIN}/wire/wire.h`,
    `${PLATFORM}/a.h`,
    `${PLATFORM}/db/db.h`,
  ];
  assert.deepEqual(
    faults,
    files.map((path) => `${path}:1: folder-cycle`),
  );
});

test("namespaces follow folders", () => {
  const body = "void F();";
  breaks("namespace", [
    [`${PLATFORM}/a.h`, inNamespace("postern::text", body), 2],
    [`${PLATFORM}/db/a.h`, inNamespace("postern", body), 2],
    [`${PLATFORM}/db/b.h`, `${inNamespace("postern::db", body)}\n${body}`, 4],
    [`${DOMAIN}/kinds/http/a.h`, inNamespace("postern::kinds", body), 2],
    ["services/admin/web/a.h", inNamespace("postern::admin::web", body), 2],
    ["cli/a.h", inNamespace("grpc", "class Channel {};"), 2],
  ]);
  passes(
    filesLike("cli/dev/*.cc", [
      inNamespace("grpc", "class Channel;"),
      inNamespace("postern::cli", inNamespace("", `auto s = R"(})"; char c = '}'; // }\n${body}`)),
    ]),
  );
});

test("a namespace has one type of each name", () => {
  const admin = (body) => inNamespace("postern::admin", body);
  breaks("type-name", [
    ["services/admin/web/a.h", admin("class Call final : public Base {};"), 2],
    ["services/admin/web/b.cc", admin("template <typename T>\nstruct Call {};"), 2],
  ]);
  const local = [inNamespace("", "struct Call {};"), "struct Job { struct Call {}; };"];
  passes(filesLike("services/admin/*.cc", local.map(admin)));
});

test("every table has exactly one owner", () => {
  breaks("table-owner", [
    [`${STORE}/migrations/0002_more.sql`, "\nCREATE UNLOGGED TABLE IF NOT EXISTS holds ();", 2],
    [OWNERS, "queue: queue lanes\nevent_log: events lanes", 2],
  ]);
  breaks("table-owner", [[OWNERS, "queue: queue lanes holds\nevent_log: events"]]);
  breaks("table-owner", [[OWNERS, "queue: queue\nevent_log: events\nnowhere: lanes", 3]]);
});

test("the product's SQL files are in the store's folders", () => {
  breaks("sql-file", [
    ["services/admin/a.sql", "SELECT 1"],
    [`${STORE}/a.sql`, "SELECT 1"],
  ]);
});

test("only a table's owner writes or locks it, even if it is listed as a join", () => {
  const statements = [
    "INSERT INTO events (id) VALUES (1)",
    "WITH gone AS (delete from only events) SELECT 1",
    "UPDATE hooks.events SET id = 1",
    "LOCK TABLE queue, events IN EXCLUSIVE MODE",
    "TRUNCATE events",
    "SELECT FROM queue, LATERAL (SELECT FROM events FOR UPDATE SKIP LOCKED) e",
    "SELECT FROM queue JOIN events USING (id) FOR NO KEY UPDATE",
    "SELECT FROM queue q, events AS e FOR SHARE OF q, e",
    "SELECT FROM (SELECT FROM events) e FOR UPDATE OF e",
  ].map((text) => `-- joins: events\n${text}`);
  breaks("foreign-write", [
    ...filesLike(STATEMENT, statements, 2),
    [`${STORE}/queue/a.inc.sql`, "DELETE FROM events"],
    [`${STORE}/migrations/a.sql`, "DELETE FROM events"],
  ]);
});

test("another owner's table is read only if it is listed", () => {
  const reads = [
    "SELECT FROM events",
    "SELECT FROM queue q LEFT JOIN events e ON true FOR UPDATE OF q",
    "SELECT FROM unnest(@ids::uuid[]) AS u(id), events",
    "SELECT FROM lanes JOIN queue ON a IN (1, 2), events",
    "SELECT FROM (events JOIN queue ON true)",
    "DELETE FROM queue USING events",
    "UPDATE queue SET a = 1, b = 2 FROM events",
    "SELECT FROM queue WHERE id IN (SELECT id FROM events) FOR UPDATE",
    "{{queue/put: (SELECT id FROM events) e}}",
  ];
  breaks("unlisted-join", filesLike(STATEMENT, reads));
  passes(
    filesLike(
      STATEMENT,
      reads.map((text) => `-- joins:\n--   events\n${text}`),
    ),
  );
});

test("a listed table must be read, and a word that only looks like it is no read", () => {
  const statements = [
    "SELECT 'FROM events' -- FROM events",
    "SELECT a, events FROM queue WHERE a IS DISTINCT FROM events ORDER BY a, events",
    "INSERT INTO queue (a, events) VALUES (1, 2) ON CONFLICT (a) DO UPDATE SET a = 1, events = 2",
    "SELECT FROM unnest(@events) AS events(id)",
  ].map((text) => `-- joins: events\n${text}`);
  breaks("unused-join", filesLike(STATEMENT, statements));
});

test("a folder's statements are its own", () => {
  breaks("private-sql", [
    [`${STORE}/event_log/a.cc`, include(`${STORE}/queue/sql.h`)],
    ["services/admin/a.cc", include(`${STORE}/statements.h`)],
  ]);
});

test("C++ outside the store names no table in SQL", () => {
  const cli = (value) => inNamespace("postern::cli", `auto s = ${value};`);
  const queries = ['"SELECT 1 FROM "\n"queue"', 'R"(delete from events)"', '"UPDATE {}.lanes SET"'];
  breaks("inline-sql", filesLike("cli/*.cc", queries.map(cli), 2));
  passes(filesLike("cli/*.cc", ['"SELECT now()"', '"it reads from events"'].map(cli)));
});

test("a kind is a conditional only where kinds are described", () => {
  const conditions = [
    "kind <> 2",
    "e.kind=3",
    "kind NOT IN (1, 3)",
    "2 = kind",
    "CASE kind WHEN 1",
  ];
  breaks("kind", [
    ["services/admin/a.cc", inNamespace("postern::admin", "int n = v1::Endpoint::HTTP;"), 2],
    ["console/src/views/a.tsx", "kind === Endpoint_Kind.PULL"],
    ["console/src/views/b.ts", "const { PULL } = Endpoint_Kind;"],
    ...filesLike(STATEMENT, conditions),
  ]);
  passes([[`${STORE}/queue/a.sql`, "UPDATE lanes SET kind = @kind::bigint -- kind = 2"]]);
});

test("tests and benchmarks name tables only in the storage harness and the release test", () => {
  // The name is in pieces, because this file is held to the rule too.
  const table = ["postern", "events"].join(".");
  breaks("test-table", [
    ["tests/e2e/a.js", `\nquery("SELECT FROM ${table}")`, 2],
    ["bench/a.js", `query("INSERT INTO ${table}(id) VALUES (1)")`],
  ]);
  passes([
    ["tests/e2e/a.js", `${table}()`],
    ["tests/harness/storage/a.js", table],
    ["tests/release/a.js", table],
  ]);
});
