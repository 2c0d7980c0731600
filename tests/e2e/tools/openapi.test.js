// scripts/install-schemathesis installs what these tests run.
//
// To explore, set OPENAPI_SEED, and OPENAPI_EXAMPLES to the number to generate for each call.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";

import { deploy, get, PUBLIC_METHODS, run, suite } from "../../harness/index.js";
import { pluck, Site } from "../support.js";
import { workingRequests } from "./openapi-requests.js";

const source = (path) => fileURLToPath(new URL(`../../../${path}`, import.meta.url));

const PYTHON = source("build/schemathesis/bin/python");
const { OPENAPI_SEED = 1, OPENAPI_EXAMPLES = 5 } = process.env;

async function python(t, args, input) {
  assert.ok(existsSync(PYTHON), "run scripts/install-schemathesis first");
  const env = { no_proxy: "*", PYTHONHASHSEED: "0" };
  const options = { input, env, cwd: t.directory(), check: false, timeout: 280_000 };
  const { code, stdout, stderr } = await run(PYTHON, args, options);
  assert.equal(code, 0, stdout + stderr);
}

// Generated requests register any URL. Only a sender resolves or connects to one, so there is none.
async function start(scope) {
  const postern = await deploy(scope, {
    replicas: { sender: 0, sweeper: 0 },
    settings: { event_max_attempts: 1 },
  });
  const origin = postern.replicas.admin[0].consoleUrl;
  const served = await get(`${origin}/openapi.json`);
  assert.equal(served.status, 200);
  return { postern, origin, served, document: JSON.parse(served.body) };
}

suite("the OpenAPI document", start, (test) => {
  test("needs no key, and is valid OpenAPI 3.1", async (t, { served }) => {
    assert.match(served.type, /^application\/json/);
    await python(t, ["-m", "openapi_spec_validator", "--schema", "3.1", "-"], served.body);
  });

  test("has every public call, with the protos' comments", async (t, { document }) => {
    const { paths, components } = document;
    const { schemas } = components;
    const expected = pluck(Object.values(PUBLIC_METHODS), "path");
    assert.deepEqual(Object.keys(paths).sort(), expected.sort());

    assert.match(
      paths["/postern.v1.EndpointService/GetEndpoint"].post.description,
      /^Reads one endpoint\.\n\nNeeds `READ`\. A portal/,
    );
    assert.match(schemas.EmitResponse.properties.eventId.description, /^Begins `evt_`/);
    assert.match(schemas["Key.Permission"].description, /^- `EMIT`: Emit events\.$/m);
    assert.match(schemas["PruneResponse.Table"].description, /^The outcome for one table/);
    for (const [name, { properties = {} }] of Object.entries(schemas)) {
      for (const [field, { description }] of Object.entries(properties)) {
        assert.ok(description, `${name}.${field} has no description`);
      }
    }
  });

  test("fits every answer to Schemathesis, and none is a 5xx", async (t, fixture) => {
    const { postern, origin, document } = fixture;
    const requests = await workingRequests(new Site(t, postern));
    const calls = Object.values(document.paths).map(({ post }) => post.operationId);
    assert.deepEqual(Object.keys(requests).sort(), calls.sort());

    const bounds = { seed: Number(OPENAPI_SEED), examples: Number(OPENAPI_EXAMPLES) };
    const job = { origin, key: postern.key, document, requests, ...bounds };
    await python(t, [source("tests/e2e/tools/openapi_fuzz.py")], JSON.stringify(job));
  });
});
