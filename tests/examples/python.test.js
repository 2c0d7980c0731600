// The examples that only Python has.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

import { alone } from "../e2e/support.js";
import { binary, createDatabase, run, test } from "../harness/index.js";
import { PYTHON, source } from "../sdk/sdks.js";
import { python } from "./support.js";

test("the example's own test passes with the test kit, and no service", async (t) => {
  const db = await createDatabase(t);
  await db.query((await run(binary("postern"), ["migrate", "--print", "--test-kit"])).stdout);
  await db.query(readFileSync(source("examples/schema.sql"), "utf8"));

  const pytest = ["-m", "pytest", "-p", "no:cacheprovider", source("examples/python")];
  const { stdout } = await run(PYTHON, pytest, { env: { TEST_DATABASE_URL: db.url } });
  assert.match(stdout, /1 passed/);
});

test("replay sends one customer's exhausted deliveries again, and no other's", async (t) => {
  const site = await alone(t);
  const hooks = [];
  for (const tenant of ["acme", "globex"]) {
    const hook = await site.hook(500, { tenant, policy: { max_attempts: 1 } });
    await site.emit({ tenant });
    await hook.settled(1);
    hook.receiver.answer = 200;
    hooks.push(hook);
  }

  const [program, ...args] = [...python("replay"), "acme"];
  const { stdout } = await run(program, args, { env: site.postern.env });
  assert.equal(stdout, `${hooks[0].receiver.url}: 1 replayed\n`);
  await site.postern.drained();
  const states = await Promise.all(hooks.map(async (hook) => (await hook.deliveries())[0].state));
  assert.deepEqual(states, ["DELIVERED", "EXHAUSTED"]);
});
