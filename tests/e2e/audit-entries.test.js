// Appending, listing and erasing.

import assert from "node:assert/strict";

import { millis, test, timestamp } from "../harness/index.js";
import { countStored, failCommitsOf, hasSubjectKey, TABLE_OF } from "../harness/storage/index.js";
import {
  ADMIN_ONLY,
  append,
  checkpoint,
  entriesOf,
  ENTRY,
  exported,
  PERSONAL,
  personalOf,
  readExport,
  SCOPE,
  verdict,
} from "./audit-support.js";
import { allOf, pagesOf } from "./history-support.js";
import { alone, invalid, pluck, range, refused, sharing, Site, tablesHolding } from "./support.js";

const appendOne = ({ api }, fields) => api.appendAuditEntry({ entry: { ...ENTRY, ...fields } });

const json = async (site, ...args) =>
  JSON.parse((await site.run(["audit", ...args, "--json"])).stdout);

sharing("audit entries", ADMIN_ONLY, (test) => {
  test("are listed as they were appended, each linked to the one before", async (site) => {
    const occurred_at = { seconds: 1e9, nanos: 123_456_000 };
    const given = { ...ENTRY, ...PERSONAL, occurred_at, idempotency_key: "once" };
    const outputOnly = { environment: "other", sequence: 9, recorded_by: "someone", hash: "00" };
    const first = await appendOne(site, { ...given, ...outputOnly, recorded_at: occurred_at });
    await appendOne(site);

    const [one, two] = await entriesOf(site);
    assert.deepEqual(one, {
      ...given,
      environment: site.environment,
      sequence: 1,
      recorded_at: first.recorded_at,
      recorded_by: (await site.api.getOwnKey()).id,
      erased: [],
      previous_hash: "0".repeat(64),
      hash: first.hash,
    });
    assert.match(one.hash, /^[0-9a-f]{64}$/);
    assert.notDeepEqual(one.recorded_at, occurred_at);
    assert.deepEqual([two.sequence, two.previous_hash], [2, one.hash]);
    assert.deepEqual(two.occurred_at, two.recorded_at);
  });

  test("go to the key's own chain, and to no other that it does not reach", async (site) => {
    const permissions = ["APPEND_AUDIT", "READ_AUDIT"];
    const tenant = { api: await site.clientWith(permissions, "acme") };
    const host = { api: await site.clientWith(permissions) };
    assert.equal((await appendOne(tenant, { scope: "" })).scope, SCOPE);
    assert.equal((await appendOne(host, { scope: "" })).scope, "environment");
    assert.equal((await appendOne(site, { scope: "platform" })).scope, "platform");
    await refused(appendOne(host, { scope: "platform" }), "PERMISSION_DENIED");
    for (const scope of ["environment", "platform", "tenant:acme2"]) {
      await refused(appendOne(tenant, { scope }), "PERMISSION_DENIED");
    }
    const seen = await allOf(tenant.api.listAuditEntries);
    assert.deepEqual(new Set(pluck(seen, "scope")), new Set([SCOPE]));
    assert.deepEqual(pluck(await allOf(tenant.api.listAuditChains), "scope"), [SCOPE]);
  });

  test("are appended once for each idempotency key and chain", async (site) => {
    const once = { idempotency_key: "once" };
    const racing = await Promise.all(range(8).map(() => appendOne(site, once)));
    assert.equal(new Set(pluck(racing, "hash")).size, 1);
    for (const field of ["actor", "action", "target"]) {
      const different = appendOne(site, { ...once, [field]: "other" });
      await refused(different, "ALREADY_EXISTS", /idempotency_key/);
    }
    const keys = ["new", "once", "new", "", ""];
    const batch = await append(site, keys.length, (n) => ({ idempotency_key: keys[n] }));
    assert.deepEqual(pluck(batch, "sequence"), [2, 1, 2, 3, 4]);
    assert.equal(await verdict(site), "whole to 4, signed to 0");

    const elsewhere = { ...once, actor: "other" };
    assert.equal((await appendOne(site, { ...elsewhere, scope: "tenant:b" })).sequence, 1);
    assert.equal((await appendOne(await Site.create(site.t, site.postern), elsewhere)).sequence, 1);
  });

  test("in a batch keep their order, and are appended all or none", async (site) => {
    const scopes = ["tenant:b", SCOPE];
    const batch = await append(site, 1000, (n) => ({
      scope: scopes[n % 2],
      idempotency_key: `${n}`,
    }));
    assert.deepEqual(
      batch.map((it) => [it.scope, it.sequence, it.idempotency_key]),
      range(1000).map((n) => [scopes[n % 2], (n >> 1) + 1, `${n}`]),
    );

    const send = (entries) => site.api.appendAuditEntries({ entries });
    await invalid(send([]), /entries/);
    await invalid(send(Array(1001).fill(ENTRY)), /entries/);
    await invalid(send([ENTRY, { ...ENTRY, actor: "" }]), /\b1\b.*actor/);
    await refused(send([ENTRY, { ...ENTRY, idempotency_key: "1", actor: "x" }]), "ALREADY_EXISTS");
    assert.equal((await appendOne(site)).sequence, 501);
  });

  test("are refused, by the field's name, when one is malformed or too long", async (site) => {
    const longest = {
      ...Object.fromEntries(
        ["actor", "action", "target", "ip", "idempotency_key"].map((it) => [it, "x".repeat(255)]),
      ),
      actor_label: "é".repeat(512),
      target_label: "é".repeat(512),
      context: `"${"x".repeat(16 * 1024 - 2)}"`,
    };
    for (const [field, value] of [
      ...Object.entries(longest).map(([name, text]) => [name, text + text.at(1)]),
      ["context", `${longest.context} `],
      ["actor", ""],
      ["actor", "nul\0"],
      ["action", ""],
      ["action", "two words"],
      ["action", "postern.key.create"],
      ["scope", "acme"],
      ["scope", "tenant:"],
      ["context", "{"],
      ["context", '{},"actor":"forged"'],
      ["occurred_at", { seconds: -1 }],
      ["occurred_at", { seconds: 1e12 }],
    ]) {
      await invalid(appendOne(site, { [field]: value }), new RegExp(`${field}: `));
    }
    await invalid(appendOne(site, { target: "", target_label: "Ada" }), /target_label: /);
    await invalid(site.api.appendAuditEntry({}), /actor: /);

    await appendOne(site, longest);
    const [stored, ...rest] = await entriesOf(site);
    assert.deepEqual([stored, rest], [{ ...stored, ...longest }, []]);
  });

  test("are filtered by each field, alone and together", async (site) => {
    const rows = [
      [SCOPE, "user:1", "doc.read", "doc:1"],
      [SCOPE, "user:2", "doc.write", "doc:1"],
      ["tenant:b", "user:1", "doc.write", "doc:2"],
      [SCOPE, "user:10", "docs.read", ""],
    ];
    const appended = [];
    for (const [n, [scope, actor, action, target]] of rows.entries()) {
      const fields = { scope, actor, action, target, idempotency_key: `${n}` };
      appended.push(await appendOne(site, fields));
    }
    const at = (n) => appended[n].recorded_at;
    for (const [filter, expected] of [
      [{}, "3210"],
      [{ scope: SCOPE }, "310"],
      [{ actor: "user:1" }, "20"],
      [{ target: "doc:1" }, "10"],
      [{ action: "doc.write" }, "21"],
      [{ action: "doc.*" }, "210"],
      [{ action: "doc" }, ""],
      [{ since: at(1) }, "321"],
      [{ since: at(1), until: at(3) }, "21"],
      [{ scope: SCOPE, actor: "user:1" }, "0"],
      [{ actor: "user:1", target: "doc:2", action: "doc.*", until: at(3) }, "2"],
    ]) {
      for (const page_size of [1, 50]) {
        const found = await allOf(site.api.listAuditEntries, { ...filter, page_size });
        assert.equal(pluck(found, "idempotency_key").join(""), expected, JSON.stringify(filter));
      }
    }
    await invalid(site.api.listAuditEntries({ scope: "acme" }), /scope: /);
    await invalid(site.api.listAuditEntries({ page_token: "nonsense" }), /page_token: /);
  });

  test("are paged without a gap or a repeat, though their times are equal", async (site) => {
    const appended = await append(site, 600, (n) => ({ scope: `tenant:${n % 3}` }));
    const { actor } = ENTRY;
    const list = site.api.listAuditEntries;
    assert.equal((await list({ actor })).entries.length, 50);
    assert.equal((await list({ actor, page_size: 9999 })).entries.length, 500);

    const whileAppending = async (request) => {
      const page = await list(request);
      await appendOne(site);
      return page;
    };
    const listed = await allOf(whileAppending, { actor, page_size: 71 });
    assert.deepEqual(pluck(listed, "hash").sort(), pluck(appended, "hash").sort());
    const times = pluck(listed, "recorded_at").map(millis);
    assert.ok(times.every((time, i) => i === 0 || time <= times[i - 1]));
  });

  test("that are large come in pages and reads that a client can take", async (site) => {
    await append(site, 300, { context: JSON.stringify("x".repeat(16_000)) });
    const pages = await pagesOf(site.api.listAuditEntries, { scope: SCOPE, page_size: 500 });
    assert.ok(pages.length > 1);
    assert.deepEqual(pluck(pages.flat(), "sequence").reverse(), range(300, 1));
    assert.equal(await verdict(site), "whole to 300, signed to 0");
  });

  test("are appended, listed and erased from the command line", async (site) => {
    const { action, ...given } = { ...ENTRY, ...PERSONAL, idempotency_key: "once" };
    const flags = Object.entries(given).flatMap(([it, value]) => [
      `--${it.replace("_", "-")}`,
      value,
    ]);
    const time = "2020-02-02T02:02:02Z";
    const { hash } = await json(site, "append", action, ...flags, "--occurred-at", time);
    const [entry] = await entriesOf(site);
    const occurred_at = timestamp(new Date(time));
    assert.deepEqual(entry, { ...entry, ...given, action, hash, occurred_at });

    await appendOne(site, { actor: "user:\u202e3" });
    const filters = `--scope ${SCOPE} --actor user:1 --action user.* --target user:2 --since 1h`;
    const { entries } = await json(site, "list", ...filters.split(" "));
    assert.deepEqual(pluck(entries, "hash"), [hash]);
    assert.deepEqual((await json(site, "list", "--until", "1h")).entries, []);
    const { stdout } = await site.run(["audit", "list"]);
    assert.match(stdout, /user\.invite/);
    assert.ok(!stdout.includes("\u202e"));

    assert.deepEqual(await json(site, "erase", "user:1"), { erased: true });
    assert.deepEqual(await json(site, "erase", "user:1"), { erased: false });
  });

  test("lose an erased subject's personal fields in every chain, and no others", async (site) => {
    const elsewhere = await Site.create(site.t, site.postern);
    await append(elsewhere, 1);
    const pairs = [
      { actor: "user:1", target: "user:2" },
      { actor: "user:2", target: "user:1" },
      { actor: "user:2", target: "user:3" },
    ];
    for (const scope of [SCOPE, "tenant:b"]) await append(site, 3, (n) => ({ scope, ...pairs[n] }));
    await checkpoint(site);
    const stored = async () => readExport(await exported(site, "--scope", SCOPE));
    const before = await stored();
    const { actor_key } = before.entries[0];
    assert.equal(await hasSubjectKey(site, actor_key), true);

    assert.deepEqual(await site.api.eraseAuditSubject({ subject: "user:1" }), { erased: true });
    const { actor_label, target_label, ip } = PERSONAL;
    for (const scope of [SCOPE, "tenant:b"]) {
      const entries = await entriesOf(site, scope);
      assert.deepEqual(entries.map(personalOf), [{ target_label }, { actor_label, ip }, PERSONAL]);
      assert.deepEqual(pluck(entries, "erased"), [
        ["actor_label", "ip", "context"],
        ["target_label", "context"],
        [],
      ]);
    }
    assert.deepEqual((await entriesOf(elsewhere)).map(personalOf), [PERSONAL]);
    assert.deepEqual(await stored(), before);
    assert.equal(await verdict(site), "whole to 3, signed to 3");
    assert.equal(await hasSubjectKey(site, actor_key), false);

    // A subject that comes back has a new key, which opens nothing old.
    await append(site, 1);
    const entries = await entriesOf(site);
    assert.deepEqual([entries[0], entries[3]].map(personalOf), [{ target_label }, PERSONAL]);
    await invalid(site.api.eraseAuditSubject({}), /subject: /);
  });

  test("are all erased, though their first appends raced to make the key", async (site) => {
    await Promise.all(range(8).map((n) => append(site, 1, { scope: `tenant:${n}` })));
    await site.api.eraseAuditSubject({ subject: ENTRY.actor });
    const entries = await allOf(site.api.listAuditEntries, { actor: ENTRY.actor });
    assert.deepEqual(pluck(entries, "actor_label"), Array(8).fill(""));
  });

  test("that admin writes name the key that acted, in the chain that it concerns", async (site) => {
    const { id: actor, name } = await site.api.getOwnKey();
    const endpoint = (fields) =>
      site.postern.endpoint({ url: "http://127.0.0.1:1" }, fields, site.api);
    const [own, common] = [await endpoint({ tenant: "acme" }), await endpoint()];
    await site.api.runChore({ name: "expiry" });
    const entries = (await allOf(site.api.listAuditEntries)).reverse();
    assert.deepEqual(
      entries.map((it) => [it.actor, it.action]),
      [
        ["database", "postern.key.create"],
        [actor, "postern.endpoint.create"],
        [actor, "postern.endpoint.create"],
        [actor, "postern.chore.run"],
      ],
    );
    assert.deepEqual(pluck(entries, "scope").slice(1), [SCOPE, "environment", "platform"]);
    assert.deepEqual(pluck(entries, "target").slice(0, 3), [actor, own.id, common.id]);
    assert.equal(entries[1].actor_label, name);
    assert.match(entries[1].ip, /^127\.0\.0\.1/);
    assert.ok(!JSON.stringify(entries).includes(own.secret));
  });
});

test("a change and its entry commit together or not at all", async (t) => {
  const site = await alone(t, ADMIN_ONLY);
  const { api } = site;
  const both = ["auditEntries", "endpoints"];
  const before = await countStored(site, ...both);
  for (const failing of both) {
    const mend = await failCommitsOf(site, failing);
    await assert.rejects(site.hook());
    assert.deepEqual(await countStored(site, ...both), before, failing);
    await mend();
  }
  await site.hook();
  assert.equal((await api.verifyAuditChain({ scope: "environment" })).verified_through, 2);
});

test("no personal field can be read in a table or in admin's log", async (t) => {
  const site = await alone(t, ADMIN_ONLY);
  await append(site, 2);
  assert.deepEqual((await entriesOf(site)).map(personalOf), [PERSONAL, PERSONAL]);
  assert.deepEqual(await tablesHolding(site.postern, ENTRY.action), [TABLE_OF.auditEntries]);
  for (const text of Object.values(PERSONAL)) {
    assert.deepEqual(await tablesHolding(site.postern, text), []);
    assert.ok(!site.postern.replicas.admin[0].log.includes(text));
  }
});
