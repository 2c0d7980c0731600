// Appending to the audit log in a host's transaction.

import assert from "node:assert/strict";

import { test, until } from "../harness/index.js";
import {
  ageUnchained,
  countAuditRecords,
  grantAppending,
  writeUnchecked,
} from "../harness/storage/index.js";
import {
  append,
  appendInSql,
  chained,
  entriesOf,
  ENTRY,
  PERSONAL,
  personalOf,
  SCOPE,
  stored,
  verdict,
} from "./audit-support.js";
import { alone, pluck, range, sharing, statusOf, tablesHolding } from "./support.js";

const TWO_ADMINS = { replicas: { relay: 0, dispatcher: 0, sender: 0, sweeper: 0, admin: 2 } };

const allChained = (site) =>
  until(async () => (await countAuditRecords(site, "unchainedEntries")) === 0, "the chainer");

sharing("postern.audit()", TWO_ADMINS, (test) => {
  test("gives an entry if and only if its transaction commits", async (site) => {
    const [late, undone] = [await site.db.begin(), await site.db.begin()];
    await appendInSql(site, { action: "late.first" }, late);
    await appendInSql(site, { action: "undone" }, undone);
    await late.query("SAVEPOINT s");
    await appendInSql(site, { action: "undone" }, late);
    await late.query("ROLLBACK TO s");
    await appendInSql(site, { action: "late.second" }, late);

    // Neither open transaction holds up this one, the chainer or the API.
    await appendInSql(site, { action: "early" });
    await chained(site, 1);
    await append(site, 1, { action: "api" });
    await undone.query("ROLLBACK");
    await late.query("COMMIT");
    await allChained(site);
    assert.deepEqual(pluck(await entriesOf(site), "action"), [
      "early",
      "api",
      "late.first",
      "late.second",
    ]);
    assert.equal(await verdict(site), "whole to 4, signed to 0");
  });

  test("keeps every field, and leaves no personal one readable once it is chained", async (site) => {
    const personal = { ...PERSONAL, actor_label: `Ada of ${site.environment}` };
    await appendInSql(site, { ...personal, occurred_at: new Date(1e12), idempotency_key: "k" });
    const [entry] = await chained(site, 1);
    assert.deepEqual(personalOf(entry), personal);
    assert.deepEqual(entry, { ...entry, ...ENTRY, recorded_by: "sql", idempotency_key: "k" });
    assert.equal(entry.occurred_at.seconds, 1e9);
    assert.deepEqual(await tablesHolding(site.postern, personal.actor_label), []);
    await site.api.eraseAuditSubject({ subject: ENTRY.actor });
    assert.deepEqual((await entriesOf(site))[0].erased, ["actor_label", "ip", "context"]);
  });

  test("takes a context as a literal, text, json or jsonb, and needs only two arguments", async (site) => {
    for (const context of [
      "",
      `, context => '{"a": 1}'`,
      ...["text", "json", "jsonb"].map((type) => `, context => '{"a": 1}'::${type}`),
    ]) {
      await site.db.query(`SELECT postern.audit('a', 'b', environment => $1${context})`, [
        site.environment,
      ]);
    }
    const entries = (await chained(site, 6, "environment")).slice(1);
    assert.deepEqual(pluck(entries, "context"), ["", ...Array(4).fill('{"a": 1}')]);
  });

  test("refuses what the API refuses, and the platform's chain", async (site) => {
    const nested = (depth) => "[".repeat(depth) + "]".repeat(depth);
    const limits = {
      actor: 255,
      action: 255,
      target: 255,
      idempotency_key: 255,
      actor_label: 1024,
      target_label: 1024,
      ip: 255,
    };
    const cases = [
      ...Object.entries(limits).flatMap(([name, most]) =>
        [0, most, most + 1].map((size) => ({ [name]: "x".repeat(size) })),
      ),
      ...["postern.a", "a b", "é"].map((action) => ({ action })),
      ...[
        "acme",
        "tenant:",
        "environments",
        "tenant:\n",
        `tenant:${"x".repeat(255)}`,
        `tenant:${"x".repeat(256)}`,
      ].map((scope) => ({ scope })),
      ...[
        "{",
        "1",
        nested(128),
        nested(129),
        `"${"x".repeat(16_382)}"`,
        `"${"x".repeat(16_383)}"`,
      ].map((context) => ({ context })),
      { target: "", target_label: "x" },
    ];
    for (const fields of cases) {
      const byApi = await statusOf(site.api.appendAuditEntry({ entry: { ...ENTRY, ...fields } }));
      const error = await appendInSql(site, fields).then(
        () => null,
        (error) => error,
      );
      const what = JSON.stringify(fields).slice(0, 80);
      assert.equal(error === null, byApi === "OK", what);
      if (error)
        assert.ok(
          error.code === "22023" && error.message.startsWith(Object.keys(fields).at(-1)),
          what,
        );
    }
    for (const fields of [
      { scope: "platform" },
      { actor: null },
      { environment: "a/b" },
      { occurred_at: "infinity" },
    ]) {
      await assert.rejects(appendInSql(site, fields), new RegExp(`: ${Object.keys(fields)}: `));
    }
    await allChained(site);
    assert.deepEqual((await site.api.listAuditEntries({ action: "postern.audit.*" })).entries, []);
  });

  test("needs a right of its own, which the grant for emit does not give", async (site) => {
    const role = await site.db.createRole();
    await site.db.query(`GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA postern TO ${role.name}`);
    const session = await site.db.connect(role.url);
    await assert.rejects(appendInSql(site, {}, session), { code: "42501" });
    await grantAppending(site, role.name);
    await appendInSql(site, { context: "[[1]]" }, session);
    await chained(site, 1);
  });

  test("is checked again, so a row written around it forges nothing and blocks nothing", async (site) => {
    const forgeries = [{ action: "postern.key.revoke" }, { scope: "platform" }, { context: "{" }];
    for (const fields of forgeries)
      await writeUnchecked(site, { ...ENTRY, ...PERSONAL, ...fields });
    await writeUnchecked(site, ENTRY);
    await allChained(site);
    assert.deepEqual(pluck(await entriesOf(site), "action"), [ENTRY.action]);
    assert.deepEqual(await entriesOf(site, "platform"), []);
    const { entries } = await site.api.listAuditEntries({ action: "postern.audit.refuse" });
    const errors = entries.map(({ context }) => JSON.parse(context).error.split(":")[0]);
    assert.deepEqual(errors.sort(), ["action", "context", "scope"]);
    assert.doesNotMatch(JSON.stringify(entries), /Lovelace|analytical/);
  });

  test("repeats nothing under one idempotency key, and loses nothing that reuses one", async (site) => {
    await append(site, 1, { idempotency_key: "k" });
    for (const action of [ENTRY.action, "other"])
      await appendInSql(site, { action, idempotency_key: "k" });
    await allChained(site);
    assert.deepEqual(
      (await entriesOf(site)).map(({ action, idempotency_key }) => [action, idempotency_key]),
      [
        [ENTRY.action, "k"],
        ["other", ""],
      ],
    );
  });

  test("keeps a flood in order, and lets a quiet chain past it", async (site) => {
    const host = await site.db.begin();
    await host.query(
      `SELECT count(postern.audit('a', n::text, scope => $1, environment => $2))
       FROM generate_series(0, 2999) n`,
      [SCOPE, site.environment],
    );
    await appendInSql(site, { scope: "tenant:quiet" }, host);
    await host.query("COMMIT");
    await allChained(site);
    assert.deepEqual(pluck(await entriesOf(site), "actor").map(Number), range(3000));
    const { entries } = await site.api.listAuditEntries({ page_size: 500 });
    assert.ok(!pluck(entries, "scope").includes("tenant:quiet"), "it was among the last");
  });
});

test("a chain that cannot be appended to holds up no other, and status says so", async (t) => {
  const site = await alone(t, { replicas: { ...TWO_ADMINS.replicas, admin: 1 } });
  await append(site, 1);
  const session = await stored(site).holdAppendLock();
  const host = await site.db.begin();
  for (const scope of ["tenant:a", SCOPE, "tenant:z"]) await appendInSql(site, { scope }, host);
  await host.query("COMMIT");
  for (const scope of ["tenant:a", "tenant:z"]) await chained(site, 1, scope);

  await ageUnchained(site, "6 minutes");
  const { problems, after_rollback } = await site.api.getStatus();
  assert.match(problems.join(), /An audit entry has been waiting to be chained for 6m/);
  assert.match(after_rollback.join(), /postern.audit\(\) would wait/);
  await session.query("COMMIT");
  await chained(site, 2);
});
