// The release's exports still open, and its dump still exports the same.

import { readFileSync } from "node:fs";
import { join } from "node:path";

import { run, startReceiver } from "../../harness/index.js";
import { differences, without } from "../support/compare.js";
import { FROZEN_ORIGIN, originOf } from "../support/dump.js";
import { Installation } from "../support/installation.js";
import { parseLines } from "../support/releases.js";

/** An import gives these new values. */
const NOT_IMPORTED = [
  "id",
  "created_at",
  "updated_at",
  "etag",
  "health",
  "previous_secret_expires_at",
];

export async function exportEndpoints(postern, bin) {
  return parseLines((await postern.cli(bin, ["endpoints", "export"])).stdout);
}

/** Verifies an audit export offline with the `postern` of `bin`, and returns each chain's verdict. */
export async function verifyAuditExport(scope, bin, folder, publicKey) {
  const args = ["audit", "verify", "--json", "--export", folder, "--public-key", publicKey];
  const options = { check: false, env: { POSTERN_DATA_DIR: scope.directory() } };
  const { code, stdout, stderr } = await run(join(bin, "postern"), args, options);
  if (code !== 0 && !stdout) throw new Error(`the export could not be checked\n${stderr}`);
  return without(parseLines(stdout), ["detail"]);
}

export async function checkAuditExport(scope, release, bin, folder = release.path("audit")) {
  const verdicts = await verifyAuditExport(scope, bin, folder, release.keys.audit_public_key);
  return differences(release.records("audit-verdicts.jsonl"), verdicts, "verdicts");
}

/** Imports the released endpoints into a new installation, and compares what that exports. */
export async function checkEndpointImport(scope, release, bin, text) {
  const origin = originOf(await startReceiver(scope));
  const reaim = (lines) => lines.replaceAll(FROZEN_ORIGIN, origin);
  const postern = await Installation.create(scope, bin);
  await postern.start(bin, ["admin"]);
  const options = { input: reaim(text), check: false };
  const { code, stderr } = await postern.cli(bin, ["endpoints", "import", "-"], options);
  if (code !== 0) return [`the import failed: ${stderr}`];

  const imported = await exportEndpoints(postern, bin);
  return parseLines(reaim(release.text("endpoints.jsonl"))).flatMap((endpoint) => {
    const name = endpoint.external_id;
    const found = imported.find(({ external_id }) => external_id === name);
    return differences(without(endpoint, NOT_IMPORTED), found, name);
  });
}

/** The installation must be the release's dump, started for reading. */
export async function checkExportsOfDump(scope, release, postern, bin) {
  // Exporting endpoints adds an entry to the audit log, so the log is exported first.
  const folder = join(scope.directory(), "audit");
  await postern.cli(bin, ["audit", "export", folder]);
  const breaks = ["entries.jsonl", "checkpoints.jsonl"].flatMap((file) => {
    const current = parseLines(readFileSync(join(folder, file), "utf8"));
    return differences(release.records(`audit/${file}`), current, file);
  });
  const endpoints = await exportEndpoints(postern, bin);
  return [...breaks, ...differences(release.records("endpoints.jsonl"), endpoints, "endpoints")];
}
