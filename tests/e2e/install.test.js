import assert from "node:assert/strict";

import { binary, connect, createDatabase, prepare, ROLES, run, test } from "../harness/index.js";
import { variables } from "../harness/service.js";
import { countUnrelayed, shadowTables, tablesOpenTo } from "../harness/storage/index.js";
import { assertDelivers } from "./database-support.js";
import { alone, range, refused, Site } from "./support.js";

const DENIED = { code: "42501" };

const catalogOf = (db) =>
  db.value(`SELECT array_agg(name || oid || '/' || xmin ORDER BY oid) FROM (
              SELECT relname AS name, oid, xmin FROM pg_class WHERE relnamespace = 'postern'::regnamespace
              UNION ALL
              SELECT proname, oid, xmin FROM pg_proc WHERE pronamespace = 'postern'::regnamespace) o`);

test("migrate can run from many processes at once, and again without changing anything", async (t) => {
  const postern = await prepare(t);
  await Promise.all(range(8).map(() => postern.cli(["migrate"])));
  await postern.emit("a", "{}");
  const before = await catalogOf(postern.db);
  await postern.cli(["migrate"]);
  assert.deepEqual(await catalogOf(postern.db), before);
  assert.equal(await countUnrelayed(postern), 1);
});

test("Postern installs and runs with no superuser and no extension", async (t) => {
  const db = await createDatabase(t);
  const owner = await db.createRole();
  await db.query(`GRANT CREATE ON DATABASE ${db.name} TO ${owner.name}`);
  await assertDelivers(await alone(t, { db, settings: { database_url: owner.url } }));
  assert.equal(await db.count("pg_extension WHERE extname <> 'plpgsql'"), 0);
});

test("migrate says when its role may not create the schema, and uses one that is made for it", async (t) => {
  const db = await createDatabase(t);
  const owner = await db.createRole();
  const postern = await prepare(t, { db, settings: { database_url: owner.url } });
  const { code, stderr } = await postern.cli(["migrate"], { check: false });
  assert.notEqual(code, 0);
  assert.match(stderr, /permission denied/);

  await db.query(`CREATE SCHEMA postern AUTHORIZATION ${owner.name}`);
  await postern.cli(["migrate"]);
  assert.match(await postern.emit("a", "{}"), /^evt_/);
});

test("one grant lets a host emit and use nonces in every environment, and do nothing else", async (t) => {
  const site = await alone(t);
  const { db, postern } = site;
  const role = await db.createRole();
  const host = await db.connect(role.url);
  await assert.rejects(site.emit({}, host), DENIED);

  await db.query(`GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA postern TO ${role.name}`);
  await postern.cli(["migrate"]);
  await assertDelivers(site, host);
  await assertDelivers(await Site.create(t, postern), host);

  assert.deepEqual(await tablesOpenTo(site, host), []);
  const privileged = "pg_proc WHERE pronamespace = 'postern'::regnamespace AND prosecdef";
  const names = await db.value(`SELECT array_agg(DISTINCT proname::text) FROM ${privileged}`);
  assert.deepEqual(names, ["accept_nonce", "emit", "emit_many", "nonce_seen"]);
});

test("emit ignores the host's search_path and temporary tables", async (t) => {
  const site = await alone(t);
  const host = await site.db.connect();
  await shadowTables(site, host);
  await host.query(`
    CREATE FUNCTION public.octet_length(text) RETURNS int LANGUAGE sql AS 'SELECT 2000000';
    SET search_path = public, pg_catalog`);
  await assertDelivers(site, host);
});

test("two installations share a database and see nothing of each other", async (t) => {
  const db = await createDatabase(t);
  // One of the names is a keyword of SQL.
  const sites = await Promise.all(
    ["hooks", "order"].map((schema) => alone(t, { db, settings: { schema } })),
  );
  const hooks = await Promise.all(sites.map((site) => assertDelivers(site)));
  for (const site of sites) await site.postern.drained();
  assert.deepEqual(
    hooks.map(({ requests }) => requests.length),
    [1, 1],
  );
  await refused(sites[0].postern.client(sites[1].key).listEndpoints(), "UNAUTHENTICATED");
  assert.equal(await db.count("pg_namespace WHERE nspname = 'postern'"), 0);
});

test("replicas that start on an empty database say so, wait, and come up after the migration", async (t) => {
  const postern = await prepare(t);
  const launch = (...roles) => Promise.all(roles.map((role) => postern.add(role).launch()));
  const waiting = await launch("dispatcher", "dispatcher", "admin", "sweeper", "sweeper");
  waiting.push(...(await launch("relay", "relay")));
  await launch("sender");
  const status = async ({ address }, service) =>
    (await connect(t, address).check({ service })).status;
  for (const service of waiting) {
    await service.logged(/not ready: .*migrat/);
    assert.equal(await status(service, ""), "NOT_SERVING");
    assert.equal(await status(service, "liveness"), "SERVING");
  }
  assert.equal((await waiting[3].stop()).code, 0, "a waiting service still obeys SIGTERM");

  await postern.cli(["migrate"]);
  for (const service of postern.services.filter(({ running }) => running)) {
    assert.equal(await status(await service.ready(), ""), "SERVING");
  }
  await assertDelivers(new Site(t, postern, "default", await postern.bootstrap()));
});

test("a bad setting stops start-up and is named", async (t) => {
  const { settings } = await prepare(t);
  const cases = [
    ["relay", { reclaim_after: "soon" }, /reclaim_after/],
    ["relay", { database_url: undefined }, /database_url/],
    ["relay", { schema: "a;b" }, /schema/],
    ["relay", { relay_http_listen: "nowhere" }, /relay_http_listen/],
    ["dispatcher", { master_key: "short" }, /master_key/],
    ["dispatcher", { request_timeout: "60s" }, /request_timeout.*stranded_after/],
    ["dispatcher", { sender_token: settings.relay_token }, /sender_token/],
    ["sender", { internal_cidrs: "127.0.0.0/33" }, /internal_cidrs/],
    ["admin", { denied_cidrs: "pods" }, /denied_cidrs/],
    ["sender", { ca_bundle: `${t.directory()}/missing.pem` }, /ca_bundle/],
    ["sweeper", { retry_limit: "0" }, /retry_limit/],
    ["sweeper", { retain_answers: "23h" }, /retain_answers/],
    ["admin", { max_in_flight: "many" }, /max_in_flight/],
    ["admin", { console_url: "https://example.com/path" }, /console_url/],
    ["admin", { portal_origins: "https://example.com; script-src *" }, /portal_origins/],
    ["admin", { trusted_proxies: "ingress" }, /trusted_proxies/],
    ["sweeper", { audit_signing_key: "short" }, /audit_signing_key/],
  ];
  assert.deepEqual(new Set(cases.map(([role]) => role)), new Set(ROLES));
  const loopback = {
    listen: "127.0.0.1:0",
    http_listen: "127.0.0.1:0",
    dispatcher_address: "127.0.0.1:0",
    relay_address: "127.0.0.1:0",
  };
  for (const [role, bad, message] of cases) {
    const env = variables({ ...settings, ...loopback, ...bad });
    const { code, stderr } = await run(binary(`postern-${role}`), [], {
      env,
      check: false,
      timeout: 30_000,
    });
    assert.equal(code, 1);
    assert.match(stderr, message);
  }
});

test("the sender does not link libpq", async () => {
  const libraries = async (role) => (await run("ldd", [binary(`postern-${role}`)])).stdout;
  assert.match(await libraries("dispatcher"), /libpq/);
  assert.doesNotMatch(await libraries("sender"), /libpq/);
});
