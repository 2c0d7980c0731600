// What someone who can write to the database can and cannot hide.

import assert from "node:assert/strict";
import { join } from "node:path";

import { storedAuditFields } from "../harness/storage/index.js";
import {
  ADMIN_ONLY,
  append,
  audit,
  changeAction,
  checkpoint,
  describeVerdict,
  exported,
  offlineVerdicts,
  publicKey,
  publicKeyOf,
  readExport,
  rewrite,
  SCOPE,
  stored,
  verdict,
  verdicts,
  writeExport,
} from "./audit-support.js";
import { sharing } from "./support.js";

// Gives each stored field of `records` a signed chain of five, and changes it at `sequence`.
async function changeEachColumn(site, records, sequence) {
  const fields = await storedAuditFields(site, records);
  const scopeOf = ({ name }) => `tenant:${name}`;
  await append(site, fields.length * 5, (n) => ({ scope: scopeOf(fields[n % fields.length]) }));
  await checkpoint(site);
  for (const field of fields) await stored(site, scopeOf(field)).nudge(records, sequence, field);
  return fields.map(({ name }) => name);
}

// Five entries, signed at the third and the fifth.
async function signedChain(site) {
  for (const count of [3, 2]) {
    await append(site, count);
    await site.api.checkpointAudit({ environment: site.environment });
  }
}

// The CLI, the server and an export must agree.
async function assertFound(site, expected) {
  assert.equal(await verdict(site), expected);
  assert.equal(describeVerdict(await site.api.verifyAuditChain({ scope: SCOPE })), expected);
  const offline = await offlineVerdicts(site.t, await exported(site), publicKey(site));
  assert.equal(offline[SCOPE], expected);
}

const kept = async (site) => ["--checkpoints", join(await exported(site), "checkpoints.jsonl")];

async function renumber(chain, ...moves) {
  for (const [from, to] of moves) await chain.changeEntry(from, { sequence: to });
}

async function cutOffAfter(chain, sequence) {
  await chain.deleteEntriesAfter(sequence);
  await chain.forgetHead();
}

const changeSecond = (fields) => (chain) => chain.changeEntry(2, fields);

const CAUGHT = {
  "deleting the first entry": [(chain) => chain.deleteEntry(1), "GAP at 1"],
  "deleting an entry in the middle": [(chain) => chain.deleteEntry(4), "GAP at 4"],
  "deleting an entry and closing the gap": [
    (chain) => chain.deleteEntry(2).then(() => renumber(chain, [3, 2], [4, 3], [5, 4])),
    "GAP at 2",
  ],
  "swapping two entries": [(chain) => renumber(chain, [2, 9], [3, 2], [9, 3]), "GAP at 2"],
  "cutting off the tail": [(chain) => cutOffAfter(chain, 3), "ANCHOR_MISSING at 4"],
  "deleting every entry": [(chain) => cutOffAfter(chain, 0), "ANCHOR_MISSING at 1"],
  "copying an entry to the end": [(chain) => chain.copyEntry(2, 6), "GAP at 6"],
  "putting an entry before the first": [(chain) => chain.copyEntry(1, -1), "GAP at 1"],
  "putting an entry at the highest sequence": [
    (chain) => chain.copyEntry(1, 2n ** 63n - 1n),
    "GAP at 6",
  ],
  "emptying a personal field": [changeSecond({ context: "" }), "CHANGED_CONTENT at 2"],
  "emptying a hash": [changeSecond({ hash: "" }), "CHANGED_CONTENT at 2"],
  "moving a letter from one column to the next": [
    (chain) => chain.shiftLetter(2),
    "CHANGED_CONTENT at 2",
  ],
  "an infinite time": [changeSecond({ recorded_at: "infinity" }), "CHANGED_CONTENT at 2"],
  "the same date before Christ": [(chain) => chain.flipEra(2), "CHANGED_CONTENT at 2"],
  "the first of two changes": [
    (chain) => Promise.all([4, 2].map((n) => chain.changeEntry(n, { actor: "x" }))),
    "CHANGED_CONTENT at 2",
  ],
  "emptying a signature": [(chain) => chain.emptySignature(3), "BAD_SIGNATURE at 3"],
};

sharing("tampering with the audit log", ADMIN_ONLY, (test) => {
  test("changing any column of an entry is caught", async (site) => {
    const columns = await changeEachColumn(site, "auditEntries", 3);
    const found = await verdicts(site);
    const reasons = { environment: "GAP", scope: "GAP", sequence: "GAP" };
    reasons.previous_hash = "BROKEN_LINK";
    assert.ok(columns.length >= 19);
    for (const column of columns) {
      const expected = `${reasons[column] ?? "CHANGED_CONTENT"} at 3`;
      assert.equal(found[`tenant:${column}`], expected, column);
    }
    assert.equal(found.environment, "whole to 1, signed to 1");
    assert.deepEqual(await offlineVerdicts(site.t, await exported(site), publicKey(site)), found);
  });

  test("changing any column of a checkpoint is caught", async (site) => {
    const columns = await changeEachColumn(site, "auditCheckpoints", 5);
    const found = await verdicts(site);
    assert.deepEqual(await offlineVerdicts(site.t, await exported(site), publicKey(site)), found);

    // A checkpoint that has moved shows in the chain to which it has moved.
    const elsewhere = Object.assign(Object.create(site), { environment: `${site.environment}x` });
    Object.assign(found, await verdicts(elsewhere), { "tenant:scope": found["tenant:scopex"] });
    assert.ok(columns.length >= 8);
    for (const column of columns) {
      const expected = `BAD_SIGNATURE at ${column === "sequence" ? 5 ^ 64 : 5}`;
      assert.equal(found[`tenant:${column}`], expected, column);
    }
  });

  for (const [name, [tamper, expected]] of Object.entries(CAUGHT)) {
    test(`${name} is caught`, async (site) => {
      await signedChain(site);
      await tamper(stored(site));
      await assertFound(site, expected);
    });
  }

  test("mending a changed entry's hash breaks the next link", async (site) => {
    await signedChain(site);
    await rewrite(site, 1, 1);
    await assertFound(site, "BROKEN_LINK at 2");
  });

  test("mending every hash is caught by the next checkpoint", async (site) => {
    await signedChain(site);
    await assertFound(site, "whole to 5, signed to 5");
    await rewrite(site, 2);
    await assertFound(site, "ANCHOR_CHANGED at 3");
  });

  test("a tail that was never signed is missed by the recorded head, for good", async (site) => {
    await append(site, 5);
    await stored(site).deleteEntriesAfter(3);
    assert.equal(await verdict(site), "ANCHOR_MISSING at 4");
    await append(site, 1);
    await assertFound(site, "GAP at 4");
  });

  test("a tail deleted with its checkpoints is caught only by one kept outside", async (site) => {
    await signedChain(site);
    const outside = await kept(site);
    await append(site, 1);
    assert.equal(await verdict(site, ...outside), "whole to 6, signed to 5");

    const chain = stored(site);
    await chain.deleteEntriesAfter(3);
    await chain.deleteCheckpointsAfter(3);
    await chain.mendHead();
    assert.equal(await verdict(site), "whole to 3, signed to 3");
    assert.equal(await verdict(site, ...outside), "ANCHOR_MISSING at 4");

    // Nor does it help to fill the hole and have it signed.
    await append(site, 3);
    assert.equal((await checkpoint(site))[SCOPE], "SIGNED");
    assert.equal(await verdict(site, ...outside), "ANCHOR_CHANGED at 5");
    const later = await exported(site);
    const offline = await offlineVerdicts(site.t, later, publicKey(site), ...outside);
    assert.equal(offline[SCOPE], "ANCHOR_CHANGED at 5");
  });

  test("a chain that is gone without trace is caught by a checkpoint kept outside", async (site) => {
    await signedChain(site);
    const outside = await kept(site);
    await cutOffAfter(stored(site), 0);
    await stored(site).deleteCheckpointsAfter(0);
    assert.deepEqual(Object.keys(await verdicts(site)), ["environment"]);
    assert.equal((await verdicts(site, ...outside))[SCOPE], "ANCHOR_MISSING at 1");
  });

  test("a checkpoint kept outside must itself be genuine", async (site) => {
    await signedChain(site);
    const { checkpoints } = readExport(await exported(site));
    checkpoints.at(-1).signed_at = "1";
    const file = join(writeExport(site.t, { checkpoints }), "checkpoints.jsonl");
    assert.equal(await verdict(site, "--checkpoints", file), "BAD_SIGNATURE at 5");
  });

  test("rewriting what is not yet signed goes unnoticed, as the manual admits", async (site) => {
    await signedChain(site);
    await append(site, 2);
    await rewrite(site, 6);
    await assertFound(site, "whole to 7, signed to 5");
  });

  test("--public-key replaces the keys that admin trusts", async (site) => {
    await signedChain(site);
    const other = ["--public-key", publicKeyOf(Buffer.alloc(32).toString("base64"))];
    assert.equal(await verdict(site, ...other), "BAD_SIGNATURE at 3");
    const both = [...other, "--public-key", publicKey(site)];
    assert.equal(await verdict(site, ...both), "whole to 5, signed to 5");
  });

  test("--from skips what is before it, and checks the rest", async (site) => {
    await signedChain(site);
    await changeAction(site, 2);
    assert.equal(await verdict(site, "--from", "2"), "CHANGED_CONTENT at 2");
    assert.equal(await verdict(site, "--from", "3"), "whole to 5, signed to 5");
    await stored(site).deleteEntry(5);
    assert.equal(await verdict(site, "--from", "3"), "ANCHOR_MISSING at 5");
    const folder = await exported(site);
    const offline = await offlineVerdicts(site.t, folder, publicKey(site), "--from", "3");
    assert.equal(offline[SCOPE], "ANCHOR_MISSING at 5");
  });

  test("a fault is found on either side of the edge between two reads", async (site) => {
    await append(site, 2100);
    await checkpoint(site);
    const { next } = await site.api.readAuditChain({ scope: SCOPE });
    assert.equal(next, 2001);
    await assertFound(site, "whole to 2100, signed to 2100");
    await stored(site).linkToItself(next);
    assert.equal(await verdict(site), `BROKEN_LINK at ${next}`);
    await stored(site).deleteEntriesAfter(next - 1);
    assert.equal(await verdict(site), `ANCHOR_MISSING at ${next}`);
    await changeAction(site, next - 1);
    await assertFound(site, `CHANGED_CONTENT at ${next - 1}`);
  });

  test("verify tells people the chain, the sequence and the reason", async (site) => {
    await signedChain(site);
    await changeAction(site, 4);
    const { code, stdout } = await audit(site, "verify");
    assert.equal(code, 1);
    assert.match(stdout, /tenant:acme.*\b4\b.*its fields do not make its hash/);
  });
});
