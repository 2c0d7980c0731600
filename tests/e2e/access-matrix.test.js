// Tries every RPC in the protos with every sort of caller on every sort of resource. A new RPC
// fails here until it has an `access` option, a handler and a row in access-matrix/rpcs.js.

import assert from "node:assert/strict";

import { INTERNAL_METHODS, PUBLIC_METHODS, RPC_PATHS, suite, test } from "../harness/index.js";
import { fingerprint } from "../harness/storage/index.js";
import { casesFor, faultsOf, leaksOf, secretsFrom } from "./access-matrix/attempts.js";
import {
  CALLERS,
  CHANGING_CALLERS,
  keyWith,
  NARROWED_OPERATOR,
  OPERATOR,
  signIn,
} from "./access-matrix/callers.js";
import { readOffLimits } from "./access-matrix/off-limits.js";
import { fill, readHistory, startDeployment } from "./access-matrix/resources.js";
import { RPCS } from "./access-matrix/rpcs.js";
import { allOf } from "./history-support.js";
import { pluck, Site, statusOf } from "./support.js";

const METHODS = { ...PUBLIC_METHODS, ...INTERNAL_METHODS };
const CALLS_AT_ONCE = 16;

function assertNone(faults) {
  assert.ok(faults.length === 0, `${faults.length} faults:\n${faults.join("\n")}`);
}

async function inBatches(cases, attempt) {
  const faults = [];
  for (let i = 0; i < cases.length; i += CALLS_AT_ONCE) {
    faults.push(...(await Promise.all(cases.slice(i, i + CALLS_AT_ONCE).map(attempt))).flat());
  }
  return faults;
}

test("every RPC has a row, which names its audit action unless it only reads what is not secret", () => {
  const paths = Object.keys(RPCS).map((method) => METHODS[method]?.path ?? method);
  assert.deepEqual(paths.sort(), [...RPC_PATHS].sort());
  for (const [method, { action }] of Object.entries(RPCS)) {
    const reads = /^(get|list|read|verify|check|explain|preview)[A-Z]/.test(method);
    assert.equal(action === undefined, reads && method !== "getEndpointSecret", method);
  }
});

test("every RPC has an access option that agrees with its row", () => {
  for (const [method, { options }] of Object.entries(METHODS)) {
    const access = options["(access)"] ?? options["(postern.v1.access)"];
    assert.ok(access, `${method} has no access option`);
    const { needs = [], allEnvironments = [], portals = false, service } = RPCS[method];
    assert.deepEqual(
      [
        method,
        new Set(access.permissions),
        new Set(access.for_all_environments),
        access.portals ?? false,
        access.service,
      ],
      [method, new Set(needs), new Set(allEnvironments), portals, service],
    );
  }
});

// These find nothing to do here, so they record nothing. audit-changes.test.js gives them work.
const CHANGING_NOTHING = ["backfillEndpoint", "prune"];

// With the sender and the sweeper stopped, only a call can change the database.
async function atRest(scope) {
  const { postern, urls } = await startDeployment(scope);
  const site = await Site.create(scope, postern);
  const resources = await fill(site, urls);
  await postern.replicas.sweeper[0].stop();
  await postern.replicas.sender[0].stop();
  return { site, resources: { ...resources, ...(await readHistory(site, resources.endpoints)) } };
}

suite(
  "reads and refusals",
  atRest,
  (test) => {
    test("every row has a case that some caller may make", async (t, { resources }) => {
      const allowed = Object.values(CALLERS)
        .flatMap((caller) => casesFor(caller, resources))
        .filter(({ expected }) => expected === "OK");
      assert.deepEqual(new Set(pluck(allowed, "method")), new Set(Object.keys(RPCS)));
    });

    for (const [name, sort] of Object.entries(CALLERS)) {
      test(`${name} reads what it may, and is refused the rest to no effect`, async (t, {
        site,
        resources,
      }) => {
        const caller = await signIn(site, sort);
        const secrets = secretsFrom(caller, resources);
        const cases = casesFor(caller, resources).filter(({ changes }) => !changes);
        const before = await fingerprint(site);
        assertNone(await inBatches(cases, (it) => faultsOf(caller, it, secrets)));
        assert.deepEqual(await fingerprint(site), before);
      });
    }
  },
  { concurrency: 1 },
);

suite("changes", startDeployment, (test) => {
  async function prepare(t, { postern, urls }, sort) {
    const site = await Site.create(t, postern);
    const resources = await fill(site, urls);
    const caller = await signIn(site, sort);
    const cases = casesFor(caller, resources).filter(({ changes }) => changes);
    return { site, resources, caller, cases, secrets: secretsFrom(caller, resources) };
  }

  test("every RPC has a handler, and needs nothing more than its row says", async (t, {
    postern,
  }) => {
    const site = await Site.create(t, postern);
    const callers = {};
    for (const [method, { needs, service }] of Object.entries(RPCS)) {
      const sort = service
        ? Object.values(CALLERS).find((caller) => caller.service === service)
        : keyWith(needs.length > 0 ? needs : ["EMIT"]);
      const { api } = (callers[service ?? needs] ??= await signIn(site, sort));
      assert.match(await statusOf(api[method]({})), /^(OK|INVALID_ARGUMENT)$/, method);
    }
  });

  for (const [name, sort] of Object.entries(CHANGING_CALLERS)) {
    test(`${name} changes what it may, and nothing else`, async (t, deployment) => {
      const { site, resources, caller, cases, secrets } = await prepare(t, deployment, sort);
      const before = await readOffLimits(site, caller, resources);
      const faults = [];
      for (const it of cases) faults.push(...(await faultsOf(caller, it, secrets)));
      assertNone(faults);
      assert.deepEqual(await readOffLimits(site, caller, resources), before);
    });
  }

  test("an operator's changes are in the audit log, and show a tenant no secret", async (t, deployment) => {
    const { site, resources, caller, cases, secrets } = await prepare(t, deployment, OPERATOR);
    const { id: actor } = await caller.api.getOwnKey();
    const faults = [];
    const known = new Set();
    for (const method of new Set(pluck(cases, "method"))) {
      for (const it of cases.filter((one) => one.method === method)) {
        faults.push(...(await faultsOf(caller, it, secrets)));
      }
      const entries = await allOf(site.api.listAuditEntries, { actor, page_size: 500 });
      const added = entries.filter(({ hash }) => !known.has(hash));
      for (const { hash } of added) known.add(hash);
      const recorded = [...new Set(pluck(added, "action"))].join();
      const { action } = RPCS[method];
      const expected = action && !CHANGING_NOTHING.includes(method) ? `postern.${action}` : "";
      if (recorded !== expected) faults.push(`${method} recorded "${recorded}", not "${expected}"`);
    }

    const tenant = await signIn(site, NARROWED_OPERATOR);
    const hidden = secretsFrom(tenant, resources);
    const reads = casesFor(tenant, resources).filter(
      ({ method }) => RPCS[method].action === undefined,
    );
    assertNone([...faults, ...(await inBatches(reads, (it) => leaksOf(tenant, it, hidden)))]);
  });
});
