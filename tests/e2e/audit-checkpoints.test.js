// Signing, by hand and daily, and what must never raise an alarm.

import assert from "node:assert/strict";

import { test, until } from "../harness/index.js";
import {
  ageChoreRun,
  countAuditRecords,
  countEvents,
  oldEvents,
} from "../harness/storage/index.js";
import {
  ADMIN_ONLY,
  append,
  audit,
  changeAction,
  checkpoint,
  entriesOf,
  ENTRY,
  exported,
  offline,
  offlineVerdicts,
  PERSONAL,
  personalOf,
  publicKey,
  readExport,
  rewrite,
  SCOPE,
  stored,
  verdict,
  verdicts,
  writeExport,
} from "./audit-support.js";
import { allOf } from "./history-support.js";
import { alone, invalid, pluck, range, refused, sharing, Site } from "./support.js";

const chainOf = async ({ api, environment }, scope = SCOPE) =>
  (await allOf(api.listAuditChains, { environment, scopes: [scope] }))[0];

sharing("audit checkpoint", ADMIN_ONLY, (test) => {
  test("signs the head of each chain that has advanced, and writes no entry", async (site) => {
    await append(site, 2);
    assert.deepEqual(await checkpoint(site), { environment: "SIGNED", [SCOPE]: "SIGNED" });
    const [head] = await append(site, 1);
    assert.deepEqual(await checkpoint(site), { environment: "UNCHANGED", [SCOPE]: "SIGNED" });
    const { checkpoint: latest } = await chainOf(site);
    assert.deepEqual([latest.sequence, latest.hash.toString("hex")], [3, head.hash]);
    assert.equal(await countAuditRecords(site, "auditCheckpoints"), 3);

    assert.deepEqual(await checkpoint(site, "--force"), {
      environment: "SIGNED",
      [SCOPE]: "SIGNED",
    });
    assert.equal(await countAuditRecords(site, "auditCheckpoints"), 5);
    assert.equal(await countAuditRecords(site, "auditEntries"), 4);
    assert.equal(await verdict(site), "whole to 3, signed to 3");
  });

  test("--dry-run prints each head's sequence and hash, and stores nothing", async (site) => {
    const { hash } = (await append(site, 77)).at(-1);
    const { code, stdout } = await audit(site, "checkpoint", "--dry-run");
    assert.equal(code, 0);
    assert.match(stdout, new RegExp(`${SCOPE}.*\\b77\\b.*${hash}`));
    await changeAction(site, 1);
    assert.deepEqual(await checkpoint(site, "--dry-run"), {
      environment: "WOULD_SIGN",
      [SCOPE]: "FAILED",
    });
    for (const records of ["auditCheckpoints", "auditFaults"]) {
      assert.equal(await countAuditRecords(site, records), 0);
    }
  });

  test("--scope and --environment choose the chains", async (site) => {
    const other = await Site.create(site.t, site.postern);
    const [a, b, c] = ["a", "b", "c"].map((it) => `tenant:${site.environment}-${it}`);
    for (const each of [site, other]) await append(each, 3, (n) => ({ scope: [a, b, c][n] }));
    assert.deepEqual(await checkpoint(site, "--scope", c, "--scope", a), {
      [a]: "SIGNED",
      [c]: "SIGNED",
    });
    assert.equal(await countAuditRecords(other, "auditCheckpoints"), 0);

    const typo = await audit(site, "checkpoint", "--scope", a, "--scope", "tenant:typo");
    assert.match(`${typo.code} ${typo.stderr}`, /^1 .*tenant:typo: there is no such chain/);

    await site.run(["audit", "checkpoint", "--scope", b]);
    for (const each of [site, other]) assert.equal((await chainOf(each, b)).checkpoint.sequence, 1);

    await invalid(site.api.checkpointAudit({ scopes: ["acme"] }), /scope/);
    await invalid(site.api.checkpointAudit({ resume_token: "!" }), /resume_token: /);
    const confined = await site.clientWith(["OPERATE"]);
    const { environment } = other;
    await refused(confined.checkpointAudit({ environment }), "PERMISSION_DENIED");
  });

  test("finds every chain from the log itself, however many steps that takes", async (site) => {
    // A step is 50 reads of up to 2,000 entries, so the first ends within the last chain. That
    // one is not signed part way, where a rewrite would not yet have met the recorded head.
    await append(site, 48 + 2100, (n) => (n < 48 ? { scope: `tenant:${n}` } : {}));
    await stored(site, "tenant:7").forgetHead();
    const outcomes = async (...flags) => Object.values(await checkpoint(site, ...flags));
    assert.deepEqual(await outcomes("--dry-run"), Array(50).fill("WOULD_SIGN"));
    assert.deepEqual(await outcomes(), Array(50).fill("SIGNED"));
    assert.equal(await countAuditRecords(site, "auditCheckpoints"), 50);
    assert.deepEqual(Object.values(await verdicts(site)), [
      ...Array(49).fill("whole to 1, signed to 1"),
      "whole to 2100, signed to 2100",
    ]);
  });

  test("a row that is moved to a chain of no valid name hides nothing, and its fault clears", async (site) => {
    await append(site, 3);
    await stored(site).changeEntry(2, { scope: "x" });
    const found = await verdicts(site);
    assert.deepEqual([found[SCOPE], found.x], ["GAP at 2", "GAP at 1"]);
    assert.equal((await checkpoint(site)).x, "FAILED");

    await stored(site, "x").changeEntry(2, { scope: SCOPE });
    assert.equal((await checkpoint(site, "--force")).x, "UNCHANGED");
    assert.equal(await countAuditRecords(site, "auditFaults"), 0);
  });

  test("a chain whose recorded head is lost takes more entries", async (site) => {
    await append(site, 3);
    await stored(site).forgetHead();
    await append(site, 1);
    assert.equal(await verdict(site), "whole to 4, signed to 0");
  });

  test("a check with nothing to check does not pass, and an export spares the last", async (site) => {
    await append(site, 3);
    const folder = await exported(site);
    const empty = `${folder}/checkpoints.jsonl`;
    for (const flags of [
      ["--checkpoints", empty],
      ["--public-key", `@${empty}`],
      ["--from", "99"],
    ]) {
      const { code, stderr } = await audit(site, "verify", ...flags);
      assert.match(`${code} ${stderr}`, new RegExp(`^3 postern: ${flags[0]}: `));
    }
    assert.match((await audit(site, "export", folder)).stderr, /holds an export/);
  });

  test("an export's line can hold no text beside what is hashed", async (site) => {
    await append(site, 1);
    const { entries, checkpoints } = readExport(await exported(site, "--scope", SCOPE));
    const folder = writeExport(site.t, {
      checkpoints,
      entries: [{ recordedBy: "another", ...entries[0] }],
    });
    const { code, stderr } = await offline(
      site.t,
      "verify",
      "--export",
      folder,
      "--public-key",
      publicKey(site),
    );
    assert.match(`${code} ${stderr}`, /^3 .*line 1: must have each of its fields once/);
  });

  test("the log keeps neither a mistyped subject nor a URL's token, and no key erases itself", async (site) => {
    await site.api.eraseAuditSubject({ subject: "ada@example.com" });
    await site.postern.endpoint({ url: "http://127.0.0.1:1/hush?hush" }, {}, site.api);
    const log = JSON.stringify(await allOf(site.api.listAuditEntries));
    assert.match(log, /127\.0\.0\.1:1/);
    assert.doesNotMatch(log, /ada@|hush/);
    const { id: subject } = await site.api.getOwnKey();
    await refused(site.api.eraseAuditSubject({ subject }), "PERMISSION_DENIED");
  });

  test("carries on past a broken chain, and signs it only once it is restored", async (site) => {
    await append(site, 4, (n) => ({ scope: n < 3 ? SCOPE : "tenant:later" }));
    await changeAction(site, 2);
    const outcomes = { environment: "SIGNED", [SCOPE]: "FAILED", "tenant:later": "SIGNED" };
    assert.deepEqual(await checkpoint(site), outcomes);
    assert.deepEqual(await checkpoint(site, "--force"), outcomes);
    const { checkpoint: none, fault } = await chainOf(site);
    assert.deepEqual([none, fault.sequence, fault.reason], [null, 2, "CHANGED_CONTENT"]);
    assert.match((await audit(site, "checkpoint")).stdout, /tenant:acme.*do not make its hash/);

    await append(site, 1);
    await stored(site).changeEntry(2, { action: ENTRY.action });
    assert.equal((await checkpoint(site))[SCOPE], "SIGNED");
    assert.equal((await chainOf(site)).fault, null);
    assert.equal(await verdict(site), "whole to 4, signed to 4");
  });

  test("never signs a rewritten chain on top of its old checkpoint", async (site) => {
    await append(site, 3);
    await checkpoint(site);
    await append(site, 1);
    await rewrite(site, 1);
    assert.equal((await checkpoint(site, "--force"))[SCOPE], "FAILED");

    await stored(site).mendCheckpoint(3);
    assert.equal((await checkpoint(site, "--force"))[SCOPE], "FAILED");
    assert.equal((await chainOf(site)).fault.reason, "BAD_SIGNATURE");
  });

  test("neither waits for an append nor holds one up", async (site) => {
    await append(site, 1);
    const appending = await stored(site).holdAppendLock();
    assert.equal((await checkpoint(site))[SCOPE], "SIGNED");
    await appending.query("ROLLBACK");

    const session = await stored(site).holdUpCheckpoint();
    const signing = checkpoint(site, "--force");
    await site.db.blockedBy(session);
    await append(site, 2, (n) => ({ scope: ["environment", SCOPE][n] }));
    await session.query("ROLLBACK");
    assert.equal((await signing)[SCOPE], "SIGNED");
    assert.equal(await verdict(site), "whole to 2, signed to 1");
  });
});

test("no alarm is raised while two admins append, sign and verify at once", async (t) => {
  const site = await alone(t, { replicas: { ...ADMIN_ONLY.replicas, admin: 2 } });
  await append(site, 2000);
  let busy = true;
  let appended = 2000;
  const repeat = async (work) => {
    while (busy) await work();
  };
  // Batches that name the same chains in opposite orders would deadlock if they could.
  const appender = (scopes) =>
    repeat(async () => {
      await append(site, 2, (n) => ({ scope: scopes[n] }));
      appended++;
    });
  const signer = () =>
    repeat(async () => {
      const { results } = await site.api.checkpointAudit();
      assert.deepEqual(results.map(({ chain }) => chain.fault).filter(Boolean), []);
    });
  const verifier = async () => {
    for (let round = 0; round < 4; round++) {
      assert.match(await verdict(site), /^whole/);
      assert.equal((await site.api.verifyAuditChain({ scope: SCOPE })).fault, null);
      const offline = await offlineVerdicts(t, await exported(site), publicKey(site));
      assert.match(offline[SCOPE], /^whole/);
    }
  };
  const both = [SCOPE, "tenant:b"];
  const work = [appender(both), appender(both.toReversed()), signer(), signer(), verifier()];
  await Promise.all(work.map((it) => it.finally(() => (busy = false))));

  await checkpoint(site);
  assert.ok(appended > 2000);
  assert.equal(await verdict(site), `whole to ${appended}, signed to ${appended}`);
});

test("a prune and a tenant's purge leave every entry and checkpoint", async (t) => {
  const settings = { event_retention: "1s", delivery_retention: "1s" };
  const site = await alone(t, { ...ADMIN_ONLY, settings });
  await append(site, 3, { occurred_at: { seconds: 1 } });
  await checkpoint(site);
  const before = readExport(await exported(site, "--scope", SCOPE));
  await oldEvents(site, 1, 400);
  await site.run(["prune"]);
  assert.equal(await countEvents(site.postern), 0);
  assert.deepEqual(readExport(await exported(site, "--scope", SCOPE)), before);

  await site.api.purgeTenant({ tenant: "acme", confirm: "acme" });
  assert.deepEqual((await entriesOf(site)).slice(0, 3).map(personalOf), Array(3).fill(PERSONAL));
  assert.match((await verdicts(site))[SCOPE], /^whole to \d, signed to 3/);
});

test("a retired key's checkpoints verify for as long as it is configured", async (t) => {
  const site = await alone(t, ADMIN_ONLY);
  const [admin] = site.postern.replicas.admin;
  const old = publicKey(site);
  const fresh = JSON.parse((await offline(t, "keygen", "--json")).stdout);
  await append(site, 2);
  await checkpoint(site);
  const { key_id } = (await chainOf(site)).checkpoint;

  await admin.restart({ audit_signing_key: fresh.signing_key });
  assert.equal(await verdict(site), "BAD_SIGNATURE at 2");
  assert.match((await audit(site, "verify")).stdout, new RegExp(`${key_id}.*not trusted`));
  assert.equal((await checkpoint(site, "--force"))[SCOPE], "FAILED");

  await admin.restart({ audit_public_keys: old });
  assert.equal(await verdict(site), "whole to 2, signed to 2");
  assert.equal((await checkpoint(site))[SCOPE], "UNCHANGED");
  assert.equal((await checkpoint(site, "--force"))[SCOPE], "SIGNED");
  assert.notEqual((await chainOf(site)).checkpoint.key_id, key_id);
  await append(site, 1);
  await checkpoint(site);
  const found = await offlineVerdicts(
    t,
    await exported(site),
    old,
    "--public-key",
    fresh.public_key,
  );
  assert.equal(found[SCOPE], "whole to 3, signed to 3");
});

test("rotating the master key keeps personal fields readable and chains whole", async (t) => {
  const site = await alone(t, ADMIN_ONLY);
  const { postern } = site;
  const [admin] = postern.replicas.admin;
  await append(site, 5, (n) => ({ actor: `person:${n}` }));
  await site.api.eraseAuditSubject({ subject: "person:0" });
  await checkpoint(site);
  const before = await entriesOf(site);

  const fresh = (await postern.cli(["master-key", "generate"])).stdout.trim();
  const master_key = `${fresh},${postern.settings.master_key}`;
  await admin.restart({ master_key });
  const early = await postern.add("admin", { master_key: fresh }).refusal();
  assert.match(early, /master_key: holds/);
  await postern.cli(["master-key", "reseal", "--chunk", "2"], {
    env: { POSTERN_MASTER_KEY: master_key },
  });
  await admin.restart({ master_key: fresh });

  assert.deepEqual(await entriesOf(site), before);
  assert.deepEqual(personalOf(before[1]), PERSONAL);
  assert.equal(await verdict(site), "whole to 5, signed to 5");
});

test("with no signing key nothing is signed, and a bad key stops start-up", async (t) => {
  const site = await alone(t, { ...ADMIN_ONLY, settings: { audit_signing_key: undefined } });
  const { postern } = site;
  const { code, stderr } = await audit(site, "checkpoint");
  assert.equal(code, 1);
  assert.match(stderr, /audit_signing_key: is not set/);
  assert.deepEqual(await checkpoint(site, "--dry-run"), { environment: "WOULD_SIGN" });
  assert.match((await postern.add("sweeper").start()).log, /audit_signing_key is not set/);

  for (const role of ["admin", "sweeper"]) {
    for (const name of ["audit_signing_key", "audit_public_keys"]) {
      const log = await postern.add(role, { [name]: "c2hvcnQ=" }).refusal();
      assert.match(log, new RegExp(`${name}: `));
      assert.ok(!log.includes("c2hvcnQ="));
    }
  }
});

test("verify exits 3 when it could not check", async (t) => {
  const site = await alone(t, ADMIN_ONLY);
  const { secret } = await site.api.createKey({ key: { permissions: ["READ"] } });
  const env = { POSTERN_API_KEY: secret };
  assert.equal((await site.run(["audit", "verify"], { env, check: false })).code, 3);
  assert.equal((await audit(site, "verify", "--scope", "tenant:typo")).code, 3);
  assert.equal((await audit(site, "verify", "--checkpoints", `${t.directory()}/none`)).code, 3);
});

test("the sweeper signs every environment once a day, and reports a broken chain", async (t) => {
  const site = await alone(t, ADMIN_ONLY);
  const { postern, api } = site;
  const other = await Site.create(t, postern);
  await append(site, 2);
  await append(other, 60, (n) => ({ scope: `tenant:${n}` }));
  await changeAction(site, 1);
  const lastRun = async () =>
    (await api.listChores()).chores.find(({ name }) => name === "audit_checkpoints")
      .last_success_at;

  const sweeper = await postern.add("sweeper").start();
  const first = await until(lastRun);
  const chains = await allOf(api.listAuditChains);
  assert.deepEqual(
    pluck(
      chains.filter((it) => it.checkpoint?.sequence !== it.sequence),
      "scope",
    ),
    [SCOPE],
  );
  assert.equal(chains.length, 63);
  await sweeper.logged(/tenant:acme of default is broken at sequence 1/);
  assert.match((await site.run(["status"], { check: false })).stdout, /audit chain is broken/);
  assert.match((await site.run(["audit", "chains"])).stdout, /tenant:acme/);

  // A restart on the same day signs nothing. Pruning, which is due, shows that it has looked.
  const due = (chore) => ageChoreRun(site, chore, "25 hours");
  await append(other, 1, { scope: "tenant:0" });
  await sweeper.kill();
  await due("prune");
  await sweeper.start();
  await sweeper.logged(/prune: starting/);
  await sweeper.stop();
  assert.deepEqual(await lastRun(), first);

  await due("audit_checkpoints");
  await sweeper.start();
  await until(async () => (await chainOf(other, "tenant:0")).checkpoint.sequence === 2);
  assert.deepEqual(Object.values(await verdicts(other)).sort(), [
    ...range(60).map(() => "whole to 1, signed to 1"),
    "whole to 2, signed to 2",
  ]);
});
