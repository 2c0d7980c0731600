// Archiving a chain, and verifying it from its anchor.

import assert from "node:assert/strict";
import { readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

import { binary, Process, run, test, until } from "../harness/index.js";
import {
  beatAsFirstRelease,
  countAuditRecords,
  storedAuditFields,
} from "../harness/storage/index.js";
import {
  append,
  audit,
  changeAction,
  checkpoint,
  entriesOf,
  ENTRY,
  exported,
  offlineVerdicts,
  parseLines,
  publicKey,
  readExport,
  rechain,
  SCOPE,
  signatureOf,
  stored,
  stream,
  through,
  verdict,
  writeExport,
} from "./audit-support.js";
import { alone, invalid, pluck, range, refused, sharing } from "./support.js";

const VERIFIER = fileURLToPath(new URL("../audit/verify.py", import.meta.url));

const newFolder = ({ t }) => join(t.directory(), "archive");
const archive = (site, folder, ...flags) =>
  audit(site, "archive", folder, "--scope", SCOPE, ...flags);
const anchorsIn = (folder) => parseLines(readFileSync(join(folder, "anchors.jsonl"), "utf8"));
const liveSequences = async (site) => pluck(await entriesOf(site), "sequence");
const archives = (...folders) => folders.flatMap((folder) => ["--archive", folder]);

async function appendSigned(site, count, fields) {
  const appended = await append(site, count, fields);
  await checkpoint(site, "--scope", SCOPE);
  return appended;
}

// Appends, signs and archives that many entries, and returns the folder.
async function archived(site, count, fields) {
  await appendSigned(site, count, fields);
  const folder = newFolder(site);
  const { code, stderr } = await archive(site, folder, "--confirm");
  assert.equal(code, 0, stderr);
  return folder;
}

async function assertRefused(site, message, folder = newFolder(site)) {
  const before = await countAuditRecords(site, "auditEntries");
  const { code, stderr } = await archive(site, folder, "--confirm");
  assert.equal(code, 1);
  assert.match(stderr, message);
  assert.equal(await countAuditRecords(site, "auditEntries"), before);
}

sharing("an archive", {}, (test) => {
  test("takes the entries up to the checkpoint, and the rest verify from the anchor", async (site) => {
    await appendSigned(site, 2300);
    await append(site, 2);
    const whole = readExport(await exported(site, "--scope", SCOPE));
    const folder = newFolder(site);
    const { stdout, stderr } = await archive(site, folder, "--confirm");
    assert.match(stdout, /tenant:acme: archived 1 through 2300\n$/);
    assert.match(stderr, /rules out a rollback/);

    assert.deepEqual(readdirSync(folder), ["checkpoints.jsonl", "entries.jsonl"]);
    assert.deepEqual(readExport(folder), { ...whole, entries: whole.entries.slice(0, 2300) });
    assert.deepEqual(await liveSequences(site), [2301, 2302]);
    assert.ok((await countAuditRecords(site, "auditEntries")) < 10);
    const verify = async (...flags) =>
      (await audit(site, "verify", "--scope", SCOPE, ...flags)).stdout;
    assert.match(
      await verify(),
      /archived through 2300; whole from 2301 through 2302, signed through 2300/,
    );
    assert.match(await verify(...archives(folder)), /acme: whole from 1 through 2302/);
    const { fault, archived_through } = await site.api.verifyAuditChain({ scope: SCOPE });
    assert.deepEqual([fault, archived_through], [null, 2300]);

    const [{ context }] = (await site.api.listAuditEntries({ action: "postern.audit.archive" }))
      .entries;
    assert.deepEqual(JSON.parse(context), {
      environment: site.environment,
      scope: SCOPE,
      last: 2300,
    });
    assert.match((await site.api.getStatus()).after_rollback.join(), /do not roll back/);
  });

  test("of a whole chain leaves one that can be signed and appended to", async (site) => {
    await archived(site, 3);
    assert.equal(await verdict(site), "whole to 3, signed to 3");
    assert.deepEqual(await checkpoint(site, "--scope", SCOPE), { [SCOPE]: "UNCHANGED" });
    assert.match((await audit(site, "chains", "--scope", SCOPE)).stdout, /acme +3 +3 +3 /);
    await stored(site).forgetHead();
    await appendSigned(site, 1);
    assert.equal(await verdict(site), "whole to 4, signed to 4");
  });

  test("and the next verify as one with the live chain, or with a format 2 export", async (site) => {
    const folders = [await archived(site, 3), await archived(site, 2), await archived(site, 2)];
    await append(site, 1);
    const [first, second, third] = folders;
    const [anchor] = anchorsIn(second);
    const { audit_signing_key } = site.postern.settings;
    assert.deepEqual([anchor.version, anchor.sequence], ["2", "3"]);
    assert.equal(anchor.signature, signatureOf(anchor, audit_signing_key, "postern.audit.anchor"));

    assert.equal(await verdict(site, ...archives(...folders)), "whole to 8, signed to 7");
    assert.equal(await verdict(site, ...archives(second, third)), "GAP at 1");
    assert.equal(
      await verdict(site, ...archives(second, third), "--from", "4"),
      "whole to 8, signed to 7",
    );
    const kept = await audit(site, "verify", "--checkpoints", first);
    assert.match(kept.stderr, /1 checkpoints lie before the anchor and were not checked/);
    assert.equal(await verdict(site, ...archives(first, third)), "GAP at 4");
    assert.equal(await verdict(site, ...archives(first, second)), "GAP at 6");
    assert.equal(
      await verdict(site, ...archives(...folders), "--from", "3", "--to", "6"),
      "whole to 6, signed to 5",
    );
    assert.match((await audit(site, "verify", ...archives(second, first))).stderr, /oldest first/);

    const rest = await exported(site, "--scope", SCOPE);
    const offline = (...flags) => offlineVerdicts(site.t, rest, publicKey(site), ...flags);
    assert.deepEqual(await offline(...archives(...folders)), {
      [SCOPE]: "whole to 8, signed to 7",
    });
    const independently = (folder) =>
      run("python3", [VERIFIER, folder, publicKey(site)], { check: false });
    for (const folder of [...folders, rest]) assert.equal((await independently(folder)).code, 0);

    writeFileSync(join(rest, "anchors.jsonl"), readFileSync(join(third, "checkpoints.jsonl")));
    assert.deepEqual(await offline(), { [SCOPE]: "BAD_SIGNATURE at 7" });
    assert.equal((await independently(rest)).code, 1);
    rmSync(join(rest, "anchors.jsonl"));
    assert.deepEqual(await offline(), { [SCOPE]: "GAP at 1" });
  });

  test("that was rewritten or cut short does not join the live chain", async (site) => {
    const { entries } = readExport(await archived(site, 4));
    const verdictWith = (entries) =>
      verdict(site, ...archives(writeExport(site.t, { entries, checkpoints: [] })));
    assert.equal(await verdictWith(entries), "whole to 4, signed to 4");
    assert.equal(await verdictWith(rechain(entries, 2)), "ANCHOR_CHANGED at 4");
    assert.equal(await verdictWith(entries.slice(0, 3)), "GAP at 4");
    assert.equal(await verdictWith([]), "GAP at 1");
  });

  test("is not what a bare deletion looks like, even beside a checkpoint", async (site) => {
    await appendSigned(site, 3);
    await append(site, 1);
    await stored(site).deleteEntriesThrough(3);
    assert.equal(await verdict(site), "GAP at 1");
    await stored(site).anchorWithCheckpoint(3);
    assert.equal(await verdict(site), "BAD_SIGNATURE at 3");
    assert.deepEqual(await checkpoint(site, "--scope", SCOPE), { [SCOPE]: "FAILED" });
  });

  test("has an anchor of which no field can change", async (site) => {
    for (const field of await storedAuditFields(site, "auditAnchors")) {
      const scope = `tenant:${field.name}`;
      await append(site, 2, { scope });
      await checkpoint(site, "--scope", scope);
      await audit(site, "archive", newFolder(site), "--scope", scope, "--confirm");
      await stored(site, scope).nudge("auditAnchors", 2, field);
      assert.ok((await site.api.verifyAuditChain({ scope })).fault, field.name);
    }
  });

  test("leaves no room for a forged entry behind the anchor, or a lost one after it", async (site) => {
    await archived(site, 2);
    await append(site, 2);
    await stored(site).copyEntry(3, 1);
    assert.deepEqual(await liveSequences(site), [3, 4]);
    await stored(site).deleteEntry(3);
    assert.equal(await verdict(site), "GAP at 3");
  });

  test("keeps idempotency keys", async (site) => {
    const entry = { ...ENTRY, idempotency_key: "once" };
    const first = await site.api.appendAuditEntry({ entry });
    await archived(site, 1);
    assert.deepEqual(await site.api.appendAuditEntry({ entry }), first);
    await refused(
      site.api.appendAuditEntry({ entry: { ...entry, action: "b" } }),
      "ALREADY_EXISTS",
    );
    assert.deepEqual(await liveSequences(site), []);
  });

  test("ends at the last checkpoint before --before, and a dry run changes nothing", async (site) => {
    await appendSigned(site, 2);
    const time = await site.db.value("SELECT clock_timestamp()::text");
    await appendSigned(site, 2);
    const folder = newFolder(site);
    assert.match((await archive(site, folder)).stderr, /rules out a rollback.*--confirm/);
    assert.match((await archive(site, folder, "--dry-run")).stdout, /would archive 1 through 4/);
    assert.throws(() => readdirSync(folder), /ENOENT/);
    assert.match(
      (await archive(site, folder, "--confirm", "--before", "1d")).stderr,
      /Nothing to archive/,
    );
    const { stdout } = await archive(site, folder, "--confirm", "--json", "--before", time);
    const { first, last, deleted } = JSON.parse(stdout);
    assert.deepEqual([first, last, deleted], ["1", "2", "2"]);
    assert.equal(await verdict(site, ...archives(folder)), "whole to 4, signed to 4");
  });

  test("waits for every stream, and passes over only that chain", async (site) => {
    const hook = await stream(site, 500, { tenant: "acme", policy: { breaker_threshold: 0 } });
    await appendSigned(site, 2);
    await hook.attempted(1);
    const unsent = new RegExp(`the stream ${hook.id} has yet to send`);
    await assertRefused(site, unsent);
    await checkpoint(site);
    const all = await audit(site, "archive", newFolder(site), "--confirm");
    assert.match(`${all.code} ${all.stdout}`, /^1 \S+ environment: archived 1 through 1\n$/);

    hook.receiver.answer = 200;
    await site.api.disableEndpoint(hook);
    const [last] = await appendSigned(site, 1);
    await assertRefused(site, unsent);
    await hook.resume();
    await through(hook, last);
    await until(async () => (await archive(site, newFolder(site), "--confirm")).code === 0);
  });

  test("is where a new stream starts, and it says so", async (site) => {
    await archived(site, 3);
    const [last] = await append(site, 1);
    const [notice, ...rest] = await through(await stream(site), last);
    assert.deepEqual(
      [notice.action, notice.sequence, notice.hash],
      ["postern.stream.anchor", 3, last.previous_hash],
    );
    assert.deepEqual(notice.context, anchorsIn(await exported(site, "--scope", SCOPE))[0]);
    assert.deepEqual(pluck(rest, "sequence"), [4]);
  });

  test("is not made of a broken chain, nor finished from files that are not the chain", async (site) => {
    await appendSigned(site, 3);
    const { entries, checkpoints } = readExport(await exported(site, "--scope", SCOPE));
    const cut = writeExport(site.t, { entries: entries.slice(0, 2), checkpoints });
    await assertRefused(site, /it is broken at sequence 3/, cut);
    await changeAction(site, 2);
    await assertRefused(site, /broken at sequence 2/);
  });

  test("is refused by the service unless the request fits the chain", async (site) => {
    const [one, two] = await appendSigned(site, 2);
    const hashOf = ({ hash }) => Buffer.from(hash, "hex");
    const request = { scope: SCOPE, first: 1, last: 2, hash: hashOf(two), confirm: true };
    const ask = (changes) => site.api.archiveAuditChain({ ...request, ...changes });
    const cases = [
      [{ confirm: false }, /confirm: /],
      [{ first: 2 }, /entries would be lost/],
      [{ last: 1, hash: hashOf(one) }, /trusted checkpoint at 1/],
      [{ hash: hashOf(one) }, /hash: /],
    ];
    for (const [changes, message] of cases)
      await refused(ask(changes), "FAILED_PRECONDITION", message);
    await invalid(ask({ first: 0 }), /first: /);
    assert.equal((await ask({ resume_token: "0" })).deleted, 0);
    assert.deepEqual(await liveSequences(site), [1, 2]);
  });

  test("is not written over entries that have lost their checkpoints", async (site) => {
    const folder = await archived(site, 2);
    rmSync(join(folder, "checkpoints.jsonl"));
    await appendSigned(site, 1);
    await assertRefused(site, /holds entries without their checkpoints/, folder);
  });

  test("is written again if the first run died before its files were complete", async (site) => {
    await appendSigned(site, 2);
    const folder = await exported(site, "--scope", SCOPE);
    renameSync(join(folder, "checkpoints.jsonl"), join(folder, "checkpoints.jsonl.draft-abcdef"));
    writeFileSync(join(folder, "anchors.jsonl"), "{");
    await appendSigned(site, 1);
    assert.match((await archive(site, folder, "--confirm")).stdout, /archived 1 through 3/);
    assert.deepEqual(readdirSync(folder), ["checkpoints.jsonl", "entries.jsonl"]);
  });
});

test("an archive that is killed as it deletes loses nothing, and a second run finishes it", async (t) => {
  const site = await alone(t);
  await appendSigned(site, 2500, (n) => ({ idempotency_key: `k${n}` }));
  const folder = newFolder(site);
  const session = await stored(site).holdEntry(1500);
  const args = ["audit", "archive", folder, "--scope", SCOPE, "--confirm"];
  const first = new Process(binary("postern"), args, { env: site.postern.env });
  t.after(() => first.kill());
  await site.db.blockedBy(session);
  assert.match((await archive(site, folder, "--confirm")).stderr, /another command is writing/);
  await first.kill();
  await site.postern.replicas.admin[0].kill();
  await session.query("ROLLBACK");
  await site.postern.replicas.admin[0].start();

  await appendSigned(site, 1);
  assert.equal(await verdict(site, ...archives(folder)), "whole to 2501, signed to 2501");
  for (const deleted of ["1500", "0"]) {
    assert.equal(
      JSON.parse((await archive(site, folder, "--confirm", "--json")).stdout).deleted,
      deleted,
    );
  }
  const repeated = await append(site, 2500, (n) => ({ idempotency_key: `k${n}` }));
  assert.deepEqual(pluck(repeated, "sequence"), range(2500, 1));
  assert.deepEqual(await liveSequences(site), [2501]);
});

test("nothing is archived while the earlier release is at work", async (t) => {
  const site = await alone(t);
  await appendSigned(site, 1);
  await beatAsFirstRelease(site, "sweeper");
  await assertRefused(site, /earlier release's sweeper/);
});
