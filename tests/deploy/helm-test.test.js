// The script of `helm test`, on an installation that is broken. install.test.js has sound ones.

import assert from "node:assert/strict";

import { binary, deploy, run, test } from "../harness/index.js";
import { countLiveKeys, countStored } from "../harness/storage/index.js";
import { find, render } from "./chart.js";

test("helm test fails when the relay cannot fan out, and still revokes its key", async (t) => {
  const postern = await deploy(t);
  await postern.replicas.relay[0].restart({ relay_token: "another-installations-token" });

  const [shell, flags, script] = find(await render(), "Pod", "test").spec.containers[0].command;
  const env = { ...postern.env, PATH: `${binary("")}:${process.env.PATH}` };
  const impatient = `sleep() { :; }\n${script}`;
  const { code, stdout } = await run(shell, [flags, impatient], { env, check: false });
  assert.equal(code, 1);
  assert.match(stdout, /^evt_\w+ is still in the outbox/);
  assert.deepEqual(await countStored(postern, "keys"), [2]);
  assert.equal(await countLiveKeys(postern), 1);
});
