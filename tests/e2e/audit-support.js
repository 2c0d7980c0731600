// Words for the tests of the audit log, and docs/audit.md's format in JavaScript.

import assert from "node:assert/strict";
import { createHash, createPrivateKey, createPublicKey, sign } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { binary, run, until } from "../harness/index.js";
import { StoredChain } from "../harness/storage/index.js";
import { allOf } from "./history-support.js";
import { pluck, range } from "./support.js";

// With no sweeper, nothing is signed unless the test asks.
export const ADMIN_ONLY = { replicas: { relay: 0, dispatcher: 0, sender: 0, sweeper: 0 } };

export const SCOPE = "tenant:acme";

export const PERSONAL = {
  actor_label: "Ada Lovelace",
  target_label: "Charles Babbage",
  ip: "203.0.113.9",
  context: '{"note":"the analytical engine"}',
};

export const ENTRY = { scope: SCOPE, actor: "user:1", action: "user.invite", target: "user:2" };

// Appends in batches. `fields` may be a function of n.
export async function append({ api }, count, fields = {}) {
  const entries = range(count).map((n) => ({
    ...ENTRY,
    ...PERSONAL,
    ...(typeof fields === "function" ? fields(n) : fields),
  }));
  const appended = [];
  while (entries.length > 0) {
    appended.push(...(await api.appendAuditEntries({ entries: entries.splice(0, 1000) })).entries);
  }
  return appended;
}

// A chain's entries, oldest first.
export const entriesOf = async ({ api }, scope = SCOPE) =>
  (await allOf(api.listAuditEntries, { scope, page_size: 500 })).reverse();

export const personalOf = (entry) =>
  Object.fromEntries(Object.keys(PERSONAL).flatMap((it) => (entry[it] ? [[it, entry[it]]] : [])));

export const STREAM = { kind: "AUDIT_STREAM", types: [] };

export const stream = (site, answer, fields) => site.hook(answer, { ...STREAM, ...fields });

export const entriesIn = (request) =>
  request.text.startsWith('{"time"')
    ? pluck(parseLines(request.text), "event")
    : request.json.data.entries;

export const accepted = ({ requests }) => requests.filter(({ status }) => status === 200);

// Waits until the receiver has accepted `last`, and returns all that it has of that chain.
export const through = (hook, last) =>
  until(() => {
    const entries = accepted(hook).flatMap(entriesIn);
    const chain = entries.filter(({ scope }) => scope === last.scope);
    return pluck(chain, "hash").includes(last.hash) && chain;
  }, `sequence ${last.sequence} of ${last.scope}`);

// Calls postern.audit() as a host does.
export function appendInSql({ db, environment }, fields = {}, session = db) {
  const named = { ...ENTRY, environment, ...fields };
  const list = Object.keys(named).map((name, i) => `${name} => $${i + 1}`);
  return session.query(`SELECT postern.audit(${list})`, Object.values(named));
}

// Waits until a chain has that many entries, and returns them.
export const chained = (site, count, scope = SCOPE) =>
  until(async () => {
    const entries = await entriesOf(site, scope);
    return entries.length >= count && entries;
  }, `${count} entries in ${scope}`);

// Runs `postern audit` on the site's environment alone.
export const audit = (site, ...args) =>
  site.run(["audit", ...args, "--environment", site.environment], { check: false });

// Each chain's outcome, by scope.
export async function checkpoint(site, ...flags) {
  const { code, stdout, stderr } = await audit(site, "checkpoint", "--json", ...flags);
  assert.ok(stdout, stderr);
  const { results } = JSON.parse(stdout);
  assert.equal(code, results.some(({ outcome }) => outcome === "FAILED") ? 1 : 0, stderr);
  return Object.fromEntries(results.map(({ chain, outcome }) => [chain.scope, outcome]));
}

export const parseLines = (text) =>
  text
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));

export const describeVerdict = ({ fault, verified_through, signed_through }) =>
  fault
    ? `${fault.reason} at ${fault.sequence}`
    : `whole to ${verified_through}, signed to ${signed_through}`;

function verdictsOf({ code, stdout, stderr }) {
  const chains = parseLines(stdout);
  assert.equal(code, chains.some(({ fault }) => fault) ? 1 : 0, stderr);
  return Object.fromEntries(chains.map((chain) => [chain.scope, describeVerdict(chain)]));
}

// What `postern audit verify` says of each chain, by scope.
export const verdicts = async (site, ...flags) =>
  verdictsOf(await audit(site, "verify", "--json", ...flags));

export const verdict = async (site, ...flags) =>
  (await verdicts(site, "--scope", SCOPE, ...flags))[SCOPE];

// Runs `postern audit` with no installation to find.
export const offline = (t, ...args) =>
  run(binary("postern"), ["audit", ...args], {
    check: false,
    env: { POSTERN_DATA_DIR: t.directory() },
  });

export const offlineVerdicts = async (t, folder, key, ...flags) =>
  verdictsOf(
    await offline(t, "verify", "--json", "--export", folder, "--public-key", key, ...flags),
  );

export async function exported(site, ...flags) {
  const folder = join(site.t.directory(), "export");
  const { code, stderr } = await audit(site, "export", folder, ...flags);
  assert.equal(code, 0, stderr);
  return folder;
}

export const readExport = (folder) => ({
  entries: parseLines(readFileSync(join(folder, "entries.jsonl"), "utf8")),
  checkpoints: parseLines(readFileSync(join(folder, "checkpoints.jsonl"), "utf8")),
});

export function writeExport(t, files) {
  const folder = t.directory();
  for (const [name, lines] of Object.entries(files)) {
    const text = lines.map((line) => `${JSON.stringify(line)}\n`).join("");
    writeFileSync(join(folder, `${name}.jsonl`), text);
  }
  return folder;
}

// One of the site's chains, to tamper with.
export const stored = (site, scope = SCOPE) => new StoredChain(site, scope);

export const changeAction = (site, sequence) =>
  stored(site).changeEntry(sequence, { action: "forged" });

function int(value) {
  const encoded = Buffer.alloc(8);
  encoded.writeBigInt64BE(BigInt(value));
  return encoded;
}
const counted = (content) => Buffer.concat([int(content.length), content]);
const text = (value) => counted(Buffer.from(value));
const bytes = (base64) => counted(Buffer.from(base64, "base64"));

// These two take a line of an export.
export const hashedBytes = (it) =>
  Buffer.concat([
    text("postern.audit.entry"),
    int(it.version),
    ...[it.environment, it.scope].map(text),
    ...[it.sequence, it.recorded_at, it.occurred_at].map(int),
    ...[it.recorded_by, it.idempotency_key, it.actor, it.action, it.target].map(text),
    ...[it.actor_key, it.target_key].map(int),
    ...[it.actor_label, it.target_label, it.ip, it.context, it.previous_hash].map(bytes),
  ]);

export const signedBytes = (it, label = "postern.audit.checkpoint") =>
  Buffer.concat([
    text(label),
    int(it.version),
    ...[it.environment, it.scope].map(text),
    int(it.sequence),
    bytes(it.hash),
    int(it.signed_at),
    text(it.key_id),
  ]);

export const hashOf = (entry) => createHash("sha256").update(hashedBytes(entry)).digest("base64");

const PKCS8_ED25519 = Buffer.from("302e020100300506032b657004220420", "hex");

const privateKeyOf = (seed) =>
  createPrivateKey({
    key: Buffer.concat([PKCS8_ED25519, Buffer.from(seed, "base64")]),
    format: "der",
    type: "pkcs8",
  });

export const publicKeyOf = (seed) =>
  createPublicKey(privateKeyOf(seed))
    .export({ format: "der", type: "spki" })
    .subarray(-32)
    .toString("base64");

export const publicKey = ({ postern }) => publicKeyOf(postern.settings.audit_signing_key);

export const signatureOf = (statement, seed, label) =>
  sign(null, signedBytes(statement, label), privateKeyOf(seed)).toString("base64");

// Changes one entry's action, and mends the hashes from there through `last`.
export function rechain(entries, sequence, last = entries.length) {
  const forged = structuredClone(entries);
  forged[sequence - 1].action = "forged";
  for (let i = sequence - 1; i < last; i++) {
    if (i > 0) forged[i].previous_hash = forged[i - 1].hash;
    forged[i].hash = hashOf(forged[i]);
  }
  return forged;
}

// The same in the database, where it also mends the recorded head.
export async function rewrite(site, sequence, last) {
  const { entries } = readExport(await exported(site, "--scope", SCOPE));
  const chain = stored(site);
  for (const it of rechain(entries, sequence, last)) {
    const [hash, previous_hash] = [it.hash, it.previous_hash].map((it) =>
      Buffer.from(it, "base64"),
    );
    await chain.changeEntry(it.sequence, { action: it.action, hash, previous_hash });
  }
  await chain.mendHead();
}
