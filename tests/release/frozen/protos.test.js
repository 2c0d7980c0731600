import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";

import { test } from "../../harness/index.js";
import { checkProtos } from "../checks/protos.js";
import { assertNames, doctorFile } from "../support/breaks.js";
import { releases, ROOT } from "../support/releases.js";

for (const release of releases()) {
  test(`${release.name}: buf finds no breaking change in the protos`, async () => {
    assert.deepEqual(await checkProtos(release, ROOT), []);
  });

  test(`${release.name}: a change to a public or an internal proto is named`, async (t) => {
    const root = t.directory();
    cpSync(join(ROOT, "proto"), join(root, "proto"), { recursive: true });
    const change = (file, from, to) => doctorFile(join(root, "proto/postern", file), from, to);
    change("v1/event.proto", "string tenant = 3", "string customer = 3");
    change("v1/nonce.proto", "rpc CheckNonce(", "rpc FindNonce(");
    change("internal/v1/secrets.proto", / = 1\b/, " = 100");
    assertNames(
      await checkProtos(release, root),
      /"EmitRequest" changed name from "tenant" to "customer"/,
      /RPC "CheckNonce" .* was deleted/,
      /field "1" .* was deleted/,
    );
  });
}
