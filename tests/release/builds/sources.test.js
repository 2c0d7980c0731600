// A rollback with sources in use.

import assert from "node:assert/strict";

import {
  adoptTable,
  fitValve,
  NUMBERED_TABLE,
  POSTGRES,
  ROLES,
  SourcesFile,
  startReceiver,
  test,
  until,
} from "../../harness/index.js";
import { Installation } from "../support/installation.js";
import { CURRENT_BIN, releasedBuild } from "../support/releases.js";

const { release, bin: RELEASED_BIN } = releasedBuild();

test(`${release.name}: it leaves sources waiting, and no row is lost or doubled`, async (t) => {
  const source = await adoptTable(t, POSTGRES, NUMBERED_TABLE);
  const valve = await fitValve(source);
  const sources = new SourcesFile(t, source).path;
  const postern = await Installation.create(t, CURRENT_BIN, { sources });
  await postern.start(CURRENT_BIN);
  const receiver = await startReceiver(t);
  const { id } = await postern.createEndpoint({ url: receiver.url, all_tenants: true });
  const types = async () => (await postern.deliveries({ endpoint_id: id })).map((it) => it.type);

  await valve.shut();
  await source.insert([
    { type: "stored", payload: "{}" },
    { type: "invalid", payload: "{" },
  ]);
  await valve.met();
  assert.match((await postern.call("UpkeepService/GetStatus")).afterRollback.join(), /source/i);

  for (const role of ROLES) await postern.replace(RELEASED_BIN, role);
  await valve.open();
  await source.insert([{ type: "waiting", payload: "{}" }]);
  await postern.emit("local", "{}");
  await until(async () => (await types()).length === 2);
  assert.match((await postern.cli(RELEASED_BIN, ["dead-letters", "list"])).stdout, /invalid_row/);
  assert.equal(await source.countRows(), 3);

  for (const role of ROLES) await postern.replace(CURRENT_BIN, role);
  await source.emptied();
  await until(() => postern.isIdle());
  assert.deepEqual((await types()).sort(), ["local", "stored", "waiting"]);
  assert.equal((await postern.json(CURRENT_BIN, ["dead-letters", "list"])).dead_letters.length, 1);
});
