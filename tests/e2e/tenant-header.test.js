// The edges of `postern-tenant`. access-matrix.test.js tries a narrowed key on every RPC.

import assert from "node:assert/strict";
import http from "node:http";
import { json } from "node:stream/consumers";

import { PUBLIC_METHODS } from "../harness/index.js";
import { inbox } from "./pull-support.js";
import { invalid, pluck, refused, sharing } from "./support.js";

const NAME = "postern-tenant";
const BINARY = "postern-tenant-bin";
const EVENT = { type: "a", payload: "{}" };
const NEW_KEY = { key: { permissions: ["READ"] } };

const bytes = (value) => ({ [BINARY]: Buffer.from(value) });

const MALFORMED = {
  "an empty value": { [NAME]: "" },
  "an empty binary value": bytes(""),
  "an empty value after a good one": { [NAME]: ["acme", ""] },
  "an empty value beside a good binary one": { [NAME]: "", ...bytes("acme") },
  "two values": { [NAME]: ["acme", "globex"] },
  "two binary values": { [BINARY]: [Buffer.from("acme"), Buffer.from("globex")] },
  "a value and another binary one": { [NAME]: "acme", ...bytes("globex") },
  "256 bytes": { [NAME]: "x".repeat(256) },
  "128 characters in 256 bytes": bytes("é".repeat(128)),
  "a NUL": bytes("acme\0"),
  "invalid UTF-8": bytes([0x61, 0xff]),
};

// Calls an RPC through admin's gateway, and answers or fails as a gRPC client does.
async function post({ postern }, key, metadata, method, request = {}) {
  const encode = (value) => (Buffer.isBuffer(value) ? value.toString("base64") : value);
  const headers = { authorization: `Bearer ${key}`, "content-type": "application/json" };
  for (const [name, value] of Object.entries(metadata)) headers[name] = [value].flat().map(encode);
  const url = postern.replicas.admin[0].consoleUrl + PUBLIC_METHODS[method].path;
  const response = await new Promise((resolve, reject) => {
    http
      .request(url, { method: "POST", headers, agent: false }, resolve)
      .on("error", reject)
      .end(Buffer.from(JSON.stringify(request)));
  });
  const answer = await json(response);
  if (response.statusCode === 200) return answer;
  const { code, message } = answer;
  throw Object.assign(new Error(message), { status: code.toUpperCase(), details: message });
}

const overGrpc = (site, metadata, key = site.key) => site.postern.client(key, metadata);

const overHttp = (site, metadata, key = site.key) =>
  Object.fromEntries(
    Object.keys(PUBLIC_METHODS).map((method) => [
      method,
      (request) => post(site, key, metadata, method, request),
    ]),
  );

const tenantOf = async (api) => (await api.getOwnKey()).tenant;
const tenantsOfEvents = async ({ api }) => pluck((await api.listEvents()).events, "tenant");
const keyOf = async ({ api }, tenant) =>
  (await api.createKey({ key: { tenant, permissions: ["READ", "EMIT"] } })).secret;

sharing("postern-tenant", {}, (test) => {
  for (const [transport, client] of Object.entries({ gRPC: overGrpc, HTTP: overHttp })) {
    test(`over ${transport} narrows calls to admin, the relay and the dispatcher`, async (site) => {
      const [own, other] = [
        await inbox(site, { tenant: "acme" }),
        await inbox(site, { tenant: "globex" }),
      ];
      const api = client(site, { [NAME]: "acme" });

      assert.deepEqual(pluck((await api.listEndpoints()).endpoints, "id"), [own.id]);
      await refused(api.deleteEndpoint({ id: other.id }), "NOT_FOUND");
      await refused(api.emit({ ...EVENT, tenant: "globex" }), "PERMISSION_DENIED", /tenant/);
      await api.emit(EVENT);
      assert.deepEqual(await tenantsOfEvents(site), ["acme"]);
      await own.written(1);
      await refused(api.claim({ endpoint_id: other.id }), "NOT_FOUND");
      assert.equal((await api.claim({ endpoint_id: own.id })).deliveries.length, 1);
    });

    test(`over ${transport} takes both OPERATE permissions away, for that call alone`, async (site) => {
      const api = client(site, { [NAME]: "acme" });
      const { permissions } = await site.api.getOwnKey();
      assert.deepEqual(
        (await api.getOwnKey()).permissions,
        permissions.filter((it) => !it.startsWith("OPERATE")),
      );
      await refused(api.listHolds(), "PERMISSION_DENIED", /OPERATE/);
      await refused(api.getStatus(), "PERMISSION_DENIED", /OPERATE_INSTALLATION/);
      await refused(api.getBacklog({ all_environments: true }), "PERMISSION_DENIED");

      const after = await client(site, {}).getOwnKey();
      assert.ok(!after.tenant);
      assert.deepEqual(after.permissions, permissions);
    });

    test(`over ${transport} gives a new key or link its tenant`, async (site) => {
      const api = client(site, { [NAME]: "acme" });
      const { secret } = await api.createKey(NEW_KEY);
      const { token } = await api.createPortalLink();
      for (const key of [secret, token])
        assert.equal(await tenantOf(overGrpc(site, {}, key)), "acme");
      for (const key of [
        { tenant: "globex", permissions: ["READ"] },
        { permissions: ["OPERATE"] },
      ]) {
        await refused(api.createKey({ key }), "PERMISSION_DENIED");
      }
    });

    test(`over ${transport} never widens a tenant's key or a portal's token`, async (site) => {
      const { token } = await site.api.createPortalLink({ tenant: "acme" });
      for (const key of [await keyOf(site, "acme"), token]) {
        assert.equal(await tenantOf(client(site, { [NAME]: "acme" }, key)), "acme");
        for (const metadata of [{ [NAME]: "globex" }, { [NAME]: "ACME" }, bytes("globex")]) {
          await refused(client(site, metadata, key).listEndpoints(), "PERMISSION_DENIED", /tenant/);
        }
        await invalid(client(site, { [NAME]: "" }, key).listEndpoints(), /postern-tenant/);
        await refused(client(site, { [NAME]: "acme" }, key).listKeys(), "PERMISSION_DENIED");
      }
      await refused(client(site, { [NAME]: "acme" }, "nonsense").getOwnKey(), "UNAUTHENTICATED");
    });

    test(`over ${transport} keeps a name's bytes as they are`, async (site) => {
      for (const name of ["a%41", "%", "a+b", "a, b", "a/b", "A b", "x".repeat(255)]) {
        assert.equal(await tenantOf(client(site, { [NAME]: name })), name);
      }
      // The base64 of the last two has `+` and `/` in it.
      for (const name of ["a%41", "müller", "株式会社", "é".repeat(127) + "x", "~~~", "???"]) {
        assert.equal(await tenantOf(client(site, bytes(name))), name);
      }
    });

    test(`over ${transport} may be repeated with one value`, async (site) => {
      for (const metadata of [{ [NAME]: ["acme", "acme"] }, { [NAME]: "acme", ...bytes("acme") }]) {
        assert.equal(await tenantOf(client(site, metadata)), "acme");
      }
    });

    for (const [what, metadata] of Object.entries(MALFORMED)) {
      test(`over ${transport} is refused by every service for ${what}`, async (site) => {
        const { id } = await inbox(site, { tenant: "acme" });
        const api = client(site, metadata);
        await invalid(api.createKey(NEW_KEY), /postern-tenant/);
        await invalid(api.emit(EVENT), /postern-tenant/);
        await invalid(api.claim({ endpoint_id: id }), /postern-tenant/);
        assert.equal((await site.api.listKeys()).keys.length, 1);
        assert.deepEqual(await tenantsOfEvents(site), []);
      });
    }
  }

  test("as an HTTP header is read in any case of letters", async (site) => {
    assert.equal(await tenantOf(overHttp(site, { "Postern-Tenant": "acme" })), "acme");
    assert.equal(await tenantOf(overHttp(site, { "POSTERN-TENANT-BIN": "YWNtZQ==" })), "acme");
    await invalid(overHttp(site, { "Postern-Tenant": "" }).getOwnKey(), /postern-tenant/);
  });

  test("as an HTTP header is refused if it is blank, or is not the base64 it should be", async (site) => {
    for (const metadata of [{ [NAME]: "  " }, { [BINARY]: "!!!!" }, { [BINARY]: "====" }]) {
      await invalid(overHttp(site, metadata).getOwnKey(), /postern-tenant/);
    }
  });

  const run = ({ postern, key }, args, env) =>
    postern.cli(args, { check: false, env: { POSTERN_API_KEY: key, ...env } });

  async function tenantOfNewKey(site, flags, env) {
    const { code, stdout, stderr } = await run(
      site,
      ["keys", "create", "--preset", "read", "--json", ...flags],
      env,
    );
    assert.equal(code, 0, stderr);
    return JSON.parse(stdout).tenant;
  }

  test("is sent by the CLI for --as-tenant, or else for POSTERN_AS_TENANT", async (site) => {
    for (const name of ["acme", "a%41", "müller"]) {
      assert.equal(await tenantOfNewKey(site, ["--as-tenant", name]), name);
      assert.equal(await tenantOfNewKey(site, [], { POSTERN_AS_TENANT: name }), name);
    }
    const env = { POSTERN_AS_TENANT: "globex" };
    assert.equal(await tenantOfNewKey(site, ["--as-tenant", "acme"], env), "acme");
  });

  test("keeps the CLI from another tenant's endpoint, and from an operator's commands", async (site) => {
    const { id } = await site.hook(200, { tenant: "globex" });
    const as = (tenant, ...args) => run(site, args, { POSTERN_AS_TENANT: tenant });
    const statusOfEndpoint = async () => (await site.api.getEndpoint({ id })).status;

    assert.equal((await as("acme", "endpoints", "pause", id)).code, 1);
    assert.equal(await statusOfEndpoint(), "ACTIVE");
    assert.equal((await as("globex", "endpoints", "pause", id)).code, 0);
    assert.equal(await statusOfEndpoint(), "PAUSED");
    assert.match((await as("acme", "dead-letters", "list")).stderr, /OPERATE/);
  });

  test("gives the CLI's admin preset no OPERATE, and stops a bootstrap", async (site) => {
    const env = { POSTERN_AS_TENANT: "acme" };
    const made = await run(site, ["keys", "create", "--preset", "admin", "--json"], env);
    assert.ok(JSON.parse(made.stdout).permissions.includes("MANAGE_KEYS"), made.stderr);
    assert.match((await run(site, ["keys", "bootstrap"], env)).stderr, /POSTERN_AS_TENANT: is set/);
  });

  test("must come with the scheme Narrowed", async (site) => {
    const authorization = `Narrowed ${site.key}`;
    assert.equal(await tenantOf(overHttp(site, { authorization, [NAME]: "acme" })), "acme");
    await invalid(overHttp(site, { authorization }).getOwnKey(), /^postern-tenant: is required/);
  });

  test("is refused by the CLI when its flag or its variable is empty", async (site) => {
    for (const [flags, env] of [
      [["--as-tenant", ""]],
      [["--as-tenant="]],
      [["--as-tenant=", "--json"]],
      [[], { POSTERN_AS_TENANT: "" }],
      [["--as-tenant", ""], { POSTERN_AS_TENANT: "acme" }],
    ]) {
      const { code, stderr } = await run(
        site,
        ["keys", "create", "--preset", "read", ...flags],
        env,
      );
      assert.notEqual(code, 0, flags.join(" "));
      assert.match(stderr, /as-tenant.*(empty|missing)/);
    }
    assert.equal((await site.api.listKeys()).keys.length, 1);
  });
});
