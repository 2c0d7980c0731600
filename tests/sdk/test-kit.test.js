import assert from "node:assert/strict";

import { pluck } from "../e2e/support.js";
import { binary, createDatabase, run, test } from "../harness/index.js";
import { BARE, emitting, EVENTS, FULL, NATIVE, UUID } from "./events.js";
import { NATIVE_PAYLOAD, results, SDKS } from "./sdks.js";

/** The URL of a host's test database, on which no service runs. */
async function testDatabase(scope, schema = "postern") {
  const db = await createDatabase(scope);
  const print = ["migrate", "--print", "--test-kit", "--schema", schema];
  await db.query((await run(binary("postern"), print)).stdout);
  const { name, url } = await db.createRole();
  await db.query(`GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA ${schema} TO ${name}`);
  return url;
}

/** Languages differ in how they spell a time, and a value that is absent. */
const plain = (event) =>
  Object.fromEntries(
    Object.entries(event)
      .filter(([, value]) => value?.length > 0)
      .map(([name, value]) => [name, name.endsWith("_at") ? Date.parse(value) : value]),
  );

const LOOK = { emitted: true };

for (const sdk of SDKS) {
  test(`${sdk.name}'s test kit shows what was emitted, through each library`, async (t) => {
    const url = await testDatabase(t, "kit");
    for (const library of sdk.libraries) {
      const transactions = [
        { steps: [...emitting(EVENTS).steps, LOOK], commit: false },
        emitting([BARE], { environment: "staging" }),
        { steps: [LOOK, { reset: true }, LOOK], commit: true },
      ];
      const [[full, native, bare, open], [kept], [committed, , cleared]] = results(
        await sdk.ask("transact", { library, url, schema: "kit", transactions }),
      );

      const environment = "default";
      const expected = [
        { ...FULL, id: full, environment, tenant: "42" },
        { ...NATIVE, id: native, environment, tenant: UUID, payload: NATIVE_PAYLOAD },
        { ...BARE, id: bare, environment },
      ];
      assert.deepEqual(open.map(plain), expected.map(plain), library);
      assert.deepEqual(pluck(committed, "id"), [kept], library);
      assert.equal(committed[0].environment, "staging");
      assert.deepEqual(cleared, [], library);
    }
  });

  if (sdk.fixtureTests) {
    test(`${sdk.name}'s fixture shows each test only its own events`, async (t) => {
      const [program, ...args] = sdk.fixtureTests;
      const { stdout } = await run(program, args, { env: { DATABASE_URL: await testDatabase(t) } });
      assert.match(stdout, /2 passed|pass 2|(--- PASS.*){3}/s);
    });
  }
}
