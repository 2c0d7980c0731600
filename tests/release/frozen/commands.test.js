import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";

import { startReceiver, test } from "../../harness/index.js";
import { runEveryCommand } from "../checks/commands.js";
import { upgrade } from "../support/dump.js";
import { CURRENT_BIN, releases } from "../support/releases.js";

async function runScript(t, release, bin) {
  const receiver = await startReceiver(t);
  const postern = await upgrade(t, release, CURRENT_BIN, receiver);
  await postern.start(CURRENT_BIN);
  await runEveryCommand(t, release, postern, bin, receiver);
}

for (const release of releases()) {
  test(`${release.name}: a script for its command line runs on this one`, async (t) => {
    await runScript(t, release, CURRENT_BIN);
  });

  test(`${release.name}: a command whose output has changed fails that script`, async (t) => {
    const bin = t.directory();
    const renaming = `#!/bin/sh\n'${CURRENT_BIN}/postern' "$@" | sed 's/"status":/"mode":/'\n`;
    writeFileSync(join(bin, "postern"), renaming, { mode: 0o755 });
    await assert.rejects(runScript(t, release, bin), { expected: "PAUSED", actual: undefined });
  });
}
