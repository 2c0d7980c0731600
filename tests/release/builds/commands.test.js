import assert from "node:assert/strict";

import { startReceiver, test } from "../../harness/index.js";
import { runEveryCommand } from "../checks/commands.js";
import { upgrade } from "../support/dump.js";
import { CURRENT_BIN, releasedBuild } from "../support/releases.js";

const { release, bin: RELEASED_BIN } = releasedBuild();

for (const [whose, services] of [
  ["the new services", CURRENT_BIN],
  ["its own services on the new schema", RELEASED_BIN],
]) {
  test(`${release.name}: its command line works against ${whose}`, async (t) => {
    const receiver = await startReceiver(t);
    const postern = await upgrade(t, release, CURRENT_BIN, receiver);
    await postern.start(services);
    await runEveryCommand(t, release, postern, RELEASED_BIN, receiver);
  });
}

test(`${release.name}: its services refuse a call whose narrowing they would ignore`, async (t) => {
  const postern = await upgrade(t, release, CURRENT_BIN, await startReceiver(t));
  await postern.start(RELEASED_BIN);
  await postern.cli(CURRENT_BIN, ["endpoints", "list"]);
  await assert.rejects(
    postern.cli(CURRENT_BIN, ["endpoints", "list", "--as-tenant", "acme"]),
    /authorization/,
  );
});
