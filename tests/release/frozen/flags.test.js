import assert from "node:assert/strict";

import { test } from "../../harness/index.js";
import { checkFlags, readHelp } from "../checks/flags.js";
import { assertNames, doctor } from "../support/breaks.js";
import { CURRENT_BIN, releases } from "../support/releases.js";

const pages = await readHelp(CURRENT_BIN);

for (const release of releases()) {
  test(`${release.name}: its settings, commands and flags are all still there`, async () => {
    assert.deepEqual(checkFlags(release, pages), []);
  });

  test(`${release.name}: a lost setting or command, or a new default or demand, is named`, async () => {
    const changed = { ...pages };
    const change = (page, from, to) => (changed[page] = doctor(changed[page], from, to));
    change("postern-sender", "--egress-proxy", "--proxy");
    change("postern-relay", /Default:\s+500\./, "Default: 5.");
    change("postern emit", "--tenant TENANT", "--tenant TENANT REQUIRED");
    change("postern listen", "--ordered", "--ordered BOOL");
    delete changed["postern keys revoke"];
    assertNames(
      checkFlags(release, changed),
      /missing: postern-sender: --egress-proxy VALUE/,
      /missing: --relay-batch defaults to 500/,
      /new: postern emit: requires --tenant/,
      /missing: postern listen: --ordered$/,
      /missing: postern keys revoke: argument 1/,
    );
  });
}
