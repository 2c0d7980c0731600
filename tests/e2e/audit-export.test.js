// The formats that docs/audit.md promises, and verifying with no installation.

import assert from "node:assert/strict";
import { appendFileSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

import { run, test } from "../harness/index.js";
import {
  ADMIN_ONLY,
  append,
  checkpoint,
  entriesOf,
  exported,
  hashedBytes,
  hashOf,
  offline,
  offlineVerdicts,
  parseLines,
  PERSONAL,
  publicKey,
  publicKeyOf,
  readExport,
  rechain,
  SCOPE,
  signatureOf,
  signedBytes,
  writeExport,
} from "./audit-support.js";
import { pluck, sharing, Site } from "./support.js";

const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));

const GOLDEN = path("../audit/golden");
const GOLDEN_KEY = readFileSync(join(GOLDEN, "public-key"), "utf8").trim();
const STRANGER = Buffer.alloc(32, 7).toString("base64");

const independently = async (folder, key) =>
  (await run("python3", [path("../audit/verify.py"), folder, key], { check: false })).code;

test("the golden vectors verify, so the format has not changed", async (t) => {
  assert.deepEqual(await offlineVerdicts(t, GOLDEN, `@${join(GOLDEN, "public-key")}`), {
    environment: "whole to 1, signed to 1",
    [SCOPE]: "whole to 3, signed to 3",
  });
  assert.equal(await independently(GOLDEN, GOLDEN_KEY), 0);
});

test("the manual's worked examples are right to the byte", async (t) => {
  const manual = readFileSync(path("../../docs/audit.md"), "utf8");
  const blocks = (language) =>
    [...manual.matchAll(new RegExp(`\`\`\`${language}\n([^\`]+)`, "g"))].map(([, text]) => text);
  const [entries, checkpoints] = blocks("jsonl").map(parseLines);
  const [hashed, signed] = blocks("hex").map((text) => text.replace(/^\S+|\s/gm, ""));
  const [, seed] = manual.match(/the signing key `(.+?)`/);

  assert.equal(hashedBytes(entries[0]).toString("hex"), hashed);
  assert.ok(manual.includes(Buffer.from(hashOf(entries[0]), "base64").toString("hex")));
  assert.equal(signedBytes(checkpoints[0]).toString("hex"), signed);
  assert.equal(signatureOf(checkpoints[0], seed), checkpoints[0].signature);
  assert.equal(publicKeyOf(seed), GOLDEN_KEY);
  assert.ok(manual.includes(GOLDEN_KEY));
  assert.deepEqual(await offlineVerdicts(t, writeExport(t, { entries, checkpoints }), GOLDEN_KEY), {
    [SCOPE]: "whole to 1, signed to 1",
  });
});

test("keygen needs no installation, and prints a new pair each time", async (t) => {
  const keygen = async () => JSON.parse((await offline(t, "keygen", "--json")).stdout);
  const [one, other] = [await keygen(), await keygen()];
  assert.deepEqual(one, { signing_key: one.signing_key, public_key: publicKeyOf(one.signing_key) });
  assert.notEqual(one.signing_key, other.signing_key);
});

test("an export that cannot be checked is never called whole", async (t) => {
  const damaged = (damage) => {
    const folder = writeExport(t, readExport(GOLDEN));
    damage(folder);
    return ["--export", folder, "--public-key", GOLDEN_KEY];
  };
  for (const [flags, message] of [
    [damaged((it) => rmSync(join(it, "entries.jsonl"))), /entries\.jsonl/],
    [damaged((it) => rmSync(join(it, "checkpoints.jsonl"))), /checkpoints\.jsonl/],
    [damaged((it) => appendFileSync(join(it, "entries.jsonl"), '{"version":')), /entries\.jsonl/],
    [damaged((it) => appendFileSync(join(it, "checkpoints.jsonl"), "[]\n")), /checkpoints\.jsonl/],
    [
      ["--export", writeExport(t, { entries: [], checkpoints: [] }), "--public-key", GOLDEN_KEY],
      /no such chain/,
    ],
    [["--export", GOLDEN], /--public-key/],
    [["--export", GOLDEN, "--public-key", "c2hvcnQ="], /32 bytes/],
  ]) {
    const { code, stderr } = await offline(t, "verify", ...flags);
    assert.equal(code, 3, stderr);
    assert.match(stderr, message);
  }
});

test("a chain cannot start again further down an export", async (t) => {
  const { entries, checkpoints } = readExport(GOLDEN);
  const [forged] = rechain(entries.slice(0, 1), 1);
  const folder = writeExport(t, { entries: [...entries, forged], checkpoints });
  const { code } = await offline(t, "verify", "--export", folder, "--public-key", GOLDEN_KEY);
  assert.equal(code, 1);
  assert.equal(await independently(folder, GOLDEN_KEY), 1);
});

sharing("an audit export", ADMIN_ONLY, (test) => {
  test("has the manual's fields, order, hashes and signatures", async (site) => {
    const scopes = ["tenant:é", "tenant:a", "tenant:B"];
    for (const fields of [{}, { target: "", target_label: "", ip: "", context: "" }]) {
      await append(site, 3, (n) => ({ scope: scopes[n], ...fields }));
      await checkpoint(site);
    }
    const folder = await exported(site);
    const { entries, checkpoints } = readExport(folder);
    const golden = readExport(GOLDEN);
    const positions = (lines) => lines.map(({ scope, sequence }) => `${scope} ${sequence}`);
    const shape = (line) => Object.entries(line).map(([name, value]) => `${name} ${typeof value}`);

    const order = scopes.toReversed().flatMap((scope) => [`${scope} 1`, `${scope} 2`]);
    assert.deepEqual(positions(entries), ["environment 1", ...order]);
    assert.deepEqual(positions(checkpoints), positions(entries));
    for (const entry of entries) {
      assert.deepEqual(shape(entry), shape(golden.entries[0]));
      assert.equal(entry.hash, hashOf(entry));
    }
    for (const it of checkpoints) {
      assert.deepEqual(shape(it), shape(golden.checkpoints[0]));
      assert.equal(it.signature, signatureOf(it, site.postern.settings.audit_signing_key));
    }
    assert.deepEqual(
      entries.slice(1, 3).map(({ hash }) => Buffer.from(hash, "base64").toString("hex")),
      pluck(await entriesOf(site, "tenant:B"), "hash"),
    );
    for (const [field, plain] of Object.entries(PERSONAL)) {
      const stored = Buffer.from(entries[1][field], "base64");
      assert.ok(stored.length > 0 && !stored.includes(plain), field);
    }
    assert.equal(await independently(folder, publicKey(site)), 0);
  });

  test("covers every environment that the key reaches, and no other", async (site) => {
    const other = await Site.create(site.t, site.postern);
    const scope = `tenant:${site.environment}`;
    for (const each of [site, other]) await append(each, 1, { scope });
    const { secret } = await site.api.createKey({ key: { permissions: ["READ_AUDIT"] } });
    const environments = async (key) => {
      const folder = join(site.t.directory(), "export");
      await site.run(["audit", "export", folder, "--scope", scope], {
        env: { POSTERN_API_KEY: key },
      });
      return pluck(readExport(folder).entries, "environment");
    };
    assert.deepEqual(await environments(site.key), [site.environment, other.environment].sort());
    assert.deepEqual(await environments(secret), [site.environment]);
  });

  test("that was tampered with fails both the CLI and the independent script", async (site) => {
    await append(site, 4, { actor: 'zoë "🔑" \\ \u2028' });
    await checkpoint(site);
    await append(site, 1);
    const { entries, checkpoints } = readExport(await exported(site, "--scope", SCOPE));
    const [signed] = checkpoints;
    const forged = rechain(entries, 2);
    const moved = { ...signed, hash: forged[3].hash };
    const resigned = { ...moved, signature: signatureOf(moved, STRANGER) };

    for (const [expected, changes] of [
      ["whole to 5, signed to 4", {}],
      ["whole to 5, signed to 0", { checkpoints: [] }],
      ["CHANGED_CONTENT at 5", { entries: rechain(entries, 5, 0) }],
      ["BROKEN_LINK at 3", { entries: rechain(entries, 2, 2) }],
      ["GAP at 2", { entries: entries.toSpliced(1, 1) }],
      ["GAP at 2", { entries: entries.toSpliced(1, 2, entries[2], entries[1]) }],
      ["GAP at 3", { entries: entries.toSpliced(1, 0, entries[1]) }],
      ["ANCHOR_MISSING at 4", { entries: entries.slice(0, 3) }],
      ["ANCHOR_MISSING at 1", { entries: [] }],
      ["ANCHOR_CHANGED at 4", { entries: forged }],
      ["BAD_SIGNATURE at 4", { entries: forged, checkpoints: [moved] }],
      ["BAD_SIGNATURE at 4", { entries: forged, checkpoints: [resigned] }],
    ]) {
      const folder = writeExport(site.t, { entries, checkpoints, ...changes });
      const key = publicKey(site);
      assert.deepEqual(await offlineVerdicts(site.t, folder, key), { [SCOPE]: expected });
      assert.equal(await independently(folder, key), /^whole/.test(expected) ? 0 : 1, expected);
    }
  });
});
