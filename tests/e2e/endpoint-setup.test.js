// What a host needs to keep no record of its endpoints: its own names, their secrets, and defaults.
// The catalogue's file is here too, since it shares their deployment.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";

import { binary, duration, Process } from "../harness/index.js";
import { allOf, cli, cliError } from "./history-support.js";
import { openPortal, SHOWN, tenant } from "./portal-support.js";
import { inbox } from "./pull-support.js";
import { HOUR, invalid, pluck, refused, sharing, Site, tablesHolding, verify } from "./support.js";
import { json } from "./upkeep-support.js";

function externalIdTests(test) {
  test("an external_id names one endpoint of each tenant, and one of all tenants", async (site) => {
    const { api } = site;
    const external_id = "crm";
    const hooks = new Map();
    for (const owner of [tenant, "globex", undefined])
      hooks.set(owner, await site.hook(200, { tenant: owner, external_id }));
    for (const [owner, { id }] of hooks) {
      const found = await api.getEndpoint({ external_id, tenant: owner });
      assert.deepEqual(found, await api.getEndpoint({ id }));
      const flag = owner ? ` --tenant ${owner}` : "";
      assert.equal((await json(site, `endpoints get --external-id crm${flag}`)).id, id);
    }

    const { id } = hooks.get(tenant);
    const confined = await site.clientWith(["READ"], tenant);
    assert.equal((await confined.getEndpoint({ external_id })).id, id);
    await api.deleteEndpoint({ id });
    await refused(confined.getEndpoint({ external_id }), "NOT_FOUND", /^external_id: .*"crm"/);
  });

  test("an endpoint is named in one way at a time", async (site) => {
    const { id } = await site.hook(200, { tenant, external_id: "crm" });
    for (const request of [{}, { tenant }, { id, tenant }, { id, external_id: "crm" }])
      await invalid(site.api.getEndpoint(request), /^id: /);
    for (const external_id of ["a\0b", "x".repeat(256)])
      await invalid(site.api.getEndpoint({ external_id }), /^external_id: /);
    await invalid(site.api.getEndpoint({ external_id: "crm", tenant: "a\0b" }), /^tenant: /);
  });
}

function secretTests(test) {
  test("the secret that is read back signs, and each reading is recorded", async (site) => {
    const { api } = site;
    const { id, secret: first, receiver } = await site.hook(200, { tenant });
    assert.equal((await api.getEndpointSecret({ id })).secret, first);
    const rotated = await api.rotateEndpointSecret({ id, overlap: duration(0) });
    const { secret } = await json(site, `endpoints secret ${id}`);
    assert.equal(secret, rotated.secret);
    await site.emit({ tenant });
    verify(secret, (await receiver.received(1))[0]);

    const entries = await allOf(api.listAuditEntries, { action: "postern.endpoint.read_secret" });
    const expected = [`tenant:${tenant}`, (await api.getOwnKey()).id, id];
    assert.deepEqual(
      entries.map(({ scope, actor, target }) => [scope, actor, target]),
      [expected, expected],
    );
    assert.deepEqual(await tablesHolding(site, secret), []);
  });

  test("a pull endpoint and a deleted one have no secret, and nothing is recorded", async (site) => {
    const { api } = site;
    const [box, { id }] = [await inbox(site), await site.hook()];
    await api.deleteEndpoint({ id });
    await refused(api.getEndpointSecret({ id: box.id }), "FAILED_PRECONDITION", /has no secret/);
    await refused(api.getEndpointSecret({ id }), "NOT_FOUND");
    const action = "postern.endpoint.read_secret";
    assert.deepEqual(await allOf(api.listAuditEntries, { action }), []);
  });
}

const DEFAULTS = {
  wire_profile: { bare_payload: true, header_prefix: "svix-" },
  policy: { retry_delays: [duration(HOUR)] },
};

const setDefaults = ({ api }, defaults = DEFAULTS) => api.setEndpointDefaults({ defaults });
const shapeOf = ({ wire_profile, policy }) => ({ wire_profile, policy });
const PLAIN = { wire_profile: null, policy: null };

function defaultsTests(test) {
  test("new endpoints get the defaults, in a portal too, and older ones do not", async (site) => {
    const portal = await openPortal(site);
    const older = await site.hook(200, { tenant });
    const defaults = await setDefaults(site);
    assert.deepEqual(await site.api.getEndpointDefaults(), defaults);
    const hooks = [await site.hook(200, { tenant }), await portal.hook(200, { tenant })];
    await setDefaults(site, null);

    await site.emit({ ...SHOWN, payload: '{"n": 1}' });
    for (const hook of hooks) {
      assert.deepEqual(shapeOf(await site.api.getEndpoint({ id: hook.id })), defaults);
      const [{ text, headers }] = await hook.received(1);
      assert.deepEqual([text, "svix-signature" in headers], ['{"n": 1}', true]);
    }
    verify(older.secret, (await older.received(1))[0]);
    assert.deepEqual(shapeOf((await site.hook()).endpoint), PLAIN);
  });

  test("an endpoint's own profile or policy replaces all of that default", async (site) => {
    const defaults = await setDefaults(site);
    const made = async (fields) => shapeOf((await site.hook(200, fields)).endpoint);
    const { policy, wire_profile } = await made({ policy: { max_attempts: 2 } });
    assert.deepEqual([policy.max_attempts, policy.retry_delays], [2, []]);
    assert.deepEqual(wire_profile, defaults.wire_profile);
    assert.deepEqual(await made({ wire_profile: {} }), { ...defaults, wire_profile: null });
  });

  test("other kinds and other environments get none", async (site) => {
    await setDefaults(site);
    for (const { endpoint } of [
      await inbox(site),
      await site.hook(200, { kind: "AUDIT_STREAM", types: [] }),
      await (await Site.create(site.t, site.postern)).hook(),
    ]) {
      assert.deepEqual(shapeOf(endpoint), PLAIN);
    }
  });

  test("postern listen verifies its webhooks whatever the defaults are", async (site) => {
    await setDefaults(site);
    const env = { ...site.postern.env, POSTERN_API_KEY: site.key };
    const listener = new Process(binary("postern"), ["listen"], { env });
    site.t.after(() => listener.kill());
    await listener.logged(/Listening on/);
    await site.emit();
    assert.match((await listener.logged(/verified dlv_|Refused a request.*/))[0], /^verified/);
  });

  test("defaults that no endpoint could have are refused", async (site) => {
    await invalid(setDefaults(site, { wire_profile: { type_header: "a b" } }), /^wire_profile/);
    await invalid(setDefaults(site, { policy: { rate_limit: -1 } }), /^policy/);
    assert.deepEqual(await site.api.getEndpointDefaults(), PLAIN);
  });

  test("the CLI replaces the defaults, and clears them", async (site) => {
    await json(site, "endpoints set-defaults --bare-payload --max-attempts 8");
    const { wire_profile, policy } = await json(site, "endpoints defaults");
    assert.deepEqual([wire_profile.bare_payload, policy.max_attempts], [true, 8]);
    await json(site, "endpoints set-defaults --max-attempts 3");
    assert.equal((await site.api.getEndpointDefaults()).wire_profile, null);
    assert.match(await cliError(site, "endpoints set-defaults --rate-limit=-1"), /rate.limit/);
    assert.match((await cli(site, "endpoints set-defaults")).stdout, /has no defaults/);
  });
}

const TYPES = [
  { name: "invoice.paid", description: "Payée", example: '{"n": 1.10}', customer_visible: true },
  { name: "signin.code", redact: ["/code"], no_consumer_reason: "Not yet" },
];

const linesOf = (types) => types.map((type) => `${JSON.stringify(type)}\n`).join("");
const importTypes = (site, input, ...flags) =>
  site.run(["types", "import", "-", ...flags], { input, check: false });
const catalogueOf = async ({ api }) =>
  (await allOf(api.listTypes)).map((type) => ({
    ...type,
    created_at: null,
    updated_at: null,
    etag: null,
  }));

function catalogueTests(test) {
  test("a catalogue of several pages moves to another environment", async (site) => {
    const more = Array.from({ length: 60 }, (_, n) => ({ name: `more.${n}` }));
    for (const type of [...TYPES, ...more]) await site.api.setType({ type });
    const path = join(site.t.directory(), "types.jsonl");
    await site.run(["types", "export", "--output", path]);
    assert.equal((await cli(site, "types export")).stdout, readFileSync(path, "utf8"));

    const other = await Site.create(site.t, site.postern);
    const counts = async () => (await other.run(["types", "import", path])).stdout;
    assert.equal(await counts(), "62 created, 0 updated, 0 unchanged\n");
    assert.deepEqual(await catalogueOf(other), await catalogueOf(site));
    assert.equal(await counts(), "0 created, 0 updated, 62 unchanged\n");
  });

  test("an import replaces the types that it names, as a dry run foretold", async (site) => {
    for (const type of [...TYPES, { name: "kept" }]) await site.api.setType({ type });
    const before = await catalogueOf(site);
    const input = `\ufeff${linesOf([{ name: "invoice.paid" }, TYPES[1]])}\r\n{"name":"new"}`;
    const counts = async (...flags) =>
      JSON.parse((await importTypes(site, input, "--json", ...flags)).stdout);
    const expected = { created: 1, updated: 1, unchanged: 1 };

    assert.deepEqual(await counts("--dry-run"), expected);
    assert.deepEqual(await catalogueOf(site), before);
    assert.deepEqual(await counts(), expected);
    const after = await catalogueOf(site);
    assert.deepEqual(pluck(after, "name"), ["invoice.paid", "kept", "new", "signin.code"]);
    assert.deepEqual([after[0].description, after[0].customer_visible], ["", false]);
  });

  test("a bad line is named, and nothing is imported", async (site) => {
    for (const [line, cause] of [
      ["{oops}", /one JSON object/],
      ["{}", /name: /],
      ['{"name":"postern.a"}', /reserved/],
      ['{"name":"invoice.paid"}', /an earlier line/],
      ['{"name":"a","colour":"red"}', /colour/],
      ['{"name":"a","example":"{"}', /example: /],
      ['{"name":"a","redact":["code"]}', /redact/],
    ]) {
      const { code, stderr } = await importTypes(site, linesOf(TYPES) + line);
      assert.equal(code, 1, line);
      assert.match(stderr, /line 3: /);
      assert.match(stderr, cause);
    }
    assert.deepEqual(await catalogueOf(site), []);
  });
}

sharing("setting up endpoints and types", {}, (test) => {
  for (const declare of [externalIdTests, secretTests, defaultsTests, catalogueTests])
    declare(test);
});
