import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";

import { test } from "../../harness/index.js";
import { checkAnswers, startForReading } from "../checks/answers.js";
import { checkAuditExport, checkEndpointImport, checkExportsOfDump } from "../checks/exports.js";
import { assertNames, doctor, doctorFile } from "../support/breaks.js";
import { restore, upgrade } from "../support/dump.js";
import { CURRENT_BIN, releases } from "../support/releases.js";

for (const release of releases()) {
  test(`${release.name}: its database reads and exports the same`, async (t) => {
    const postern = await upgrade(t, release, CURRENT_BIN);
    await startForReading(postern, CURRENT_BIN);
    assert.deepEqual(await checkAnswers(release, postern), []);
    assert.deepEqual(await checkExportsOfDump(t, release, postern, CURRENT_BIN), []);
  });

  test(`${release.name}: an answer or an export that differs is named`, async (t) => {
    const postern = await restore(t, release);
    await postern.db.query(`
      UPDATE postern.events SET payload = payload::jsonb::text;
      UPDATE postern.endpoints SET labels = '{}';
      UPDATE postern.api_keys SET revoked_at = NULL;
      UPDATE postern.audit_checkpoints SET signature = sha512(signature);
      DELETE FROM postern.audit_subjects;
      DELETE FROM postern.attempts`);
    await postern.cli(CURRENT_BIN, ["migrate"]);
    await startForReading(postern, CURRENT_BIN);
    assertNames(
      await checkAnswers(release, postern),
      /GetEvent.*\.payload was/,
      /GetDelivery.*\.attempts (had|was)/,
      /GetOwnKey.* answered 401 and now answers/,
      /ListAuditEntries.*\.actorLabel was "Ada"/,
      /VerifyAuditChain.*\.signedThrough was/,
    );
    assertNames(
      await checkExportsOfDump(t, release, postern, CURRENT_BIN),
      /checkpoints.jsonl.*\.signature was/,
      /endpoints.*\.labels was/,
    );
  });

  test(`${release.name}: its audit export verifies as it did`, async (t) => {
    assert.deepEqual(await checkAuditExport(t, release, CURRENT_BIN), []);
  });

  test(`${release.name}: an audit export that verifies differently is named`, async (t) => {
    const folder = t.directory();
    cpSync(release.path("audit"), folder, { recursive: true });
    doctorFile(join(folder, "entries.jsonl"), "request-1", "request-2");
    assertNames(await checkAuditExport(t, release, CURRENT_BIN, folder), /verified_through was/);
  });

  test(`${release.name}: its endpoint export imports whole`, async (t) => {
    const text = release.text("endpoints.jsonl");
    assert.deepEqual(await checkEndpointImport(t, release, CURRENT_BIN, text), []);
  });

  test(`${release.name}: an import that drops or refuses a field is named`, async (t) => {
    const check = (from, to) =>
      checkEndpointImport(
        t,
        release,
        CURRENT_BIN,
        doctor(release.text("endpoints.jsonl"), from, to),
      );
    assertNames(await check('"ordered":true', '"ordered":false'), /ordered.ordered was true/);
    assertNames(await check('"wire_profile"', '"wire"'), /the import failed/);
  });
}
