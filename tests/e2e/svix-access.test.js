// Who may use each route of the Svix API, and what the audit log records of it. The table follows
// docs/svix.md and not the protos' options, so a mistake in either shows as a disagreement.

import assert from "node:assert/strict";
import { it } from "node:test";

import { allOf, ONCE } from "./history-support.js";
import { inTurn, pluck, Site } from "./support.js";
import { answers, app, request, ROUTES, send, sharingSvix, svixHook } from "./svix-support.js";

const A = "/app/{app_id}";
const E = `${A}/endpoint/{endpoint_id}`;
const M = `${A}/msg/{msg_id}`;
const T = "/event-type/{name}";

const [EMIT, READ, MANAGE, OPERATE] = ["EMIT", "READ", "MANAGE_ENDPOINTS", "OPERATE"];
const OF_TENANTS = [EMIT, READ, MANAGE, "MANAGE_KEYS", "CONSUME", "READ_AUDIT", "APPEND_AUDIT"];
const PERMISSIONS = [...OF_TENANTS, OPERATE];

// A portal's token may use the route. A tenant's key may not, though it has the permissions.
const [portal, hostOnly] = [true, true];

const eventType = "invoice.paid";
const TYPE = { name: eventType, description: "", schemas: { 1: { examples: [{ a: 1 }] } } };
const ENDPOINT = ({ url }) => ({ url, description: "Changed" });

const READS = [
  ...[`${A}/endpoint`, E, `${E}/msg`, `${A}/attempt/endpoint/{endpoint_id}`, "/event-type", T],
  ...[`${A}/msg`, M, `${M}/endpoint`, `${A}/attempt/msg/{msg_id}`, `${M}/attempt`],
  ...[`${M}/attempt/{attempt_id}`, `${M}/endpoint/{endpoint_id}/attempt`],
];

// Each row has a route, its permissions, its status and its entry in the audit log. Every one can
// succeed after those above it.
// prettier-ignore
const ROWS = [
  ...READS.map((path) => [`GET ${path}`, [READ], 200, "", { portal }]),
  ["GET /app", [READ], 200, "", { hostOnly }],
  [`GET ${A}`, [READ], 200],
  [`GET ${E}/stats`, [READ], 200],
  [`GET ${E}/secret`, [MANAGE, OPERATE], 200, "endpoint.read_secret"],
  [`GET ${E}/headers`, [MANAGE, OPERATE], 200, "endpoint.read_headers"],
  [`POST ${M}/endpoint/{endpoint_id}/resend`, [MANAGE], 202, "delivery.retry", { portal }],
  [`POST ${E}/recover`, [MANAGE], 202, "delivery.replay", { portal, body: { since: new Date(0) } }],
  [`POST ${E}/send-example`, [MANAGE], 200, "endpoint.test", { body: { eventType } }],
  [`POST ${A}/msg`, [EMIT], 202, "", { body: { eventType, payload: {} } }],
  ["POST /app", [MANAGE, READ], 201, "tenant.set", { hostOnly, body: { name: "New" } }],
  [`PATCH ${A}`, [MANAGE], 200, "tenant.set", { hostOnly, body: { name: "Patched" } }],
  [`PUT ${A}`, [MANAGE], 200, "tenant.set", { hostOnly, body: { name: "Put" } }],
  ["POST /auth/app-portal-access/{app_id}", [MANAGE, READ], 200, "portal_link.create", { body: {} }],
  ["POST /auth/dashboard-access/{app_id}", [MANAGE, READ], 200, "portal_link.create"],
  [`POST ${A}/endpoint`, [MANAGE], 201, "endpoint.create", { portal, body: ENDPOINT }],
  [`PATCH ${E}`, [MANAGE], 200, "endpoint.update", { portal, body: { description: "Patched" } }],
  [`PUT ${E}`, [MANAGE], 200, "endpoint.update", { body: ENDPOINT }],
  [`PUT ${E}/headers`, [MANAGE], 204, "endpoint.update", { portal, body: { headers: { a: "1" } } }],
  [`PATCH ${E}/headers`, [MANAGE], 204, "endpoint.update", { portal, body: { headers: { b: "2" } } }],
  [`POST ${E}/secret/rotate`, [MANAGE], 200, "endpoint.rotate_secret", { portal, body: {} }],
  ["POST /event-type", [OPERATE], 201, "type.set", { body: { name: "new", description: "" } }],
  [`PATCH ${T}`, [OPERATE], 200, "type.set", { body: { description: "Patched" } }],
  [`PUT ${T}`, [OPERATE], 200, "type.set", { body: { description: "Put" } }],
  [`DELETE ${T}`, [OPERATE], 204, "type.set"],
  [`DELETE ${M}/attempt/{attempt_id}/content`, [OPERATE], 204, "attempt.delete_content"],
  [`DELETE ${M}/content`, [OPERATE], 204, "message.delete_content"],
  [`DELETE ${E}`, [MANAGE], 204, "endpoint.delete", { portal }],
  [`DELETE ${A}`, [OPERATE], 204, "tenant.purge"],
  ["POST /auth/logout", null, 204, "key.revoke", { portal }],
].map(([route, needs, status, action, more]) => ({ route, needs, status, action, ...more }));

const keyWith = async ({ api }, permissions, tenant) =>
  api.createKey({ key: { permissions, tenant } });
const tokenFor = async ({ api }, tenant) => (await api.createPortalLink({ tenant })).token;
const entriesOf = ({ api }, filter) => allOf(api.listAuditEntries, filter);

// Gives `app` one of everything, and returns a function that tries a row on those things.
async function furnish(site, svix) {
  await svix.eventType.create(TYPE);
  const hook = await svixHook(site, inTurn(200, 500), { policy: ONCE });
  const { id: msg_id } = await send(site);
  await hook.settled(1);
  await send(site);
  await hook.settled(2);
  const ids = {
    app_id: (await svix.application.get(app)).id,
    endpoint_id: hook.id,
    msg_id,
    attempt_id: (await svix.messageAttempt.listByMsg(app, msg_id)).data[0].id,
    name: eventType,
  };
  return async ({ route, body }, key, statuses, { app_id = ids.app_id, headers } = {}) => {
    const filled = route.replace(/{(\w+)}/g, (_, name) => ({ ...ids, app_id })[name]);
    body = typeof body === "function" ? body(hook.receiver) : body;
    const { status, text } = await request(site, ...filled.split(" "), { key, body, headers });
    assert.ok([statuses].flat().includes(status), `${route}: ${status}, not ${statuses}: ${text}`);
    return text;
  };
}

// Nothing that `work` does may be recorded, or send a message.
async function assertNoEffect(site, work) {
  const state = () => Promise.all([entriesOf(site), allOf(site.api.listEvents)]);
  const before = await state();
  await work();
  assert.deepEqual(await state(), before);
}

const naming = (pattern) => ROWS.filter(({ route }) => pattern.test(route));

it("every route of the Svix API has a row", () => {
  assert.deepEqual(pluck(ROWS, "route").sort(), [...ROUTES].sort());
});

sharingSvix("access to the Svix API", {}, (test) => {
  test("a route's permissions are enough, and its use is recorded", async (site, svix) => {
    const call = await furnish(site, svix);
    for (const row of ROWS.filter(({ needs }) => needs)) {
      const { id, secret } = await keyWith(site, row.needs);
      await call(row, secret, row.status);
      const actions = new Set(pluck(await entriesOf(site, { actor: id }), "action"));
      assert.deepEqual([...actions], row.action ? [`postern.${row.action}`] : [], row.route);
    }
  });

  test("a route needs a key that has every one of its permissions", async (site, svix) => {
    const call = await furnish(site, svix);
    const without = {};
    for (const lacking of [EMIT, READ, MANAGE, OPERATE]) {
      const rest = PERMISSIONS.filter((permission) => permission !== lacking);
      without[lacking] = (await keyWith(site, rest)).secret;
    }
    await assertNoEffect(site, async () => {
      for (const row of ROWS) {
        for (const key of ["", `${site.key}x`])
          assert.match(await call(row, key, 401), /"authentication_failed"/);
        for (const key of row.needs?.map((lacking) => without[lacking]) ?? [site.key])
          assert.match(await call(row, key, 403), /"insufficient access"/);
      }
    });
  });

  for (const [caller, narrow] of Object.entries({
    "a tenant's key": async (site) => [(await keyWith(site, OF_TENANTS, app)).secret],
    "a key that acts for one tenant": ({ key }) => [key, { "postern-tenant": app }],
  })) {
    test(`${caller} can neither operate nor change the registry`, async (site, svix) => {
      const call = await furnish(site, svix);
      const [key, headers] = await narrow(site);
      for (const row of ROWS) {
        const allowed = row.needs && !row.needs.includes(OPERATE) && !row.hostOnly;
        await call(row, key, allowed ? row.status : 403, { headers });
      }
    });
  }

  test("a portal's token can use only the portal's routes", async (site, svix) => {
    const call = await furnish(site, svix);
    const token = await tokenFor(site, app);
    for (const row of ROWS) await call(row, token, row.portal ? row.status : 403);
  });

  test("another tenant's key or token reaches nothing of an application", async (site, svix) => {
    const call = await furnish(site, svix);
    await svix.application.create({ name: "Globex", uid: "globex" });
    const { secret } = await keyWith(site, OF_TENANTS, "globex");
    const token = await tokenFor(site, "globex");
    await assertNoEffect(site, async () => {
      for (const row of naming(/{app_id}/)) {
        for (const [key, statuses] of [
          [secret, [403, 404]],
          [token, row.portal ? 404 : 403],
        ]) {
          const real = await call(row, key, statuses, { app_id: app });
          const unreal = await call(row, key, statuses, { app_id: "unknown" });
          assert.equal(real, unreal.replace("unknown", app), row.route);
          await call(row, key, statuses);
        }
      }
    });
  });

  test("another application's path reaches nothing of this one", async (site, svix) => {
    const call = await furnish(site, svix);
    await svix.application.create({ name: "Globex", uid: "globex" });
    const rows = naming(/{(endpoint|msg)_id}/).filter(({ route }) => route !== `PUT ${E}`);
    await assertNoEffect(site, async () => {
      for (const row of rows) await call(row, site.key, 404, { app_id: "globex" });
    });
    const [put] = naming(/^PUT .*{endpoint_id}$/);
    await call(put, site.key, 201, { app_id: "globex" });
  });

  test("another environment reaches nothing, even through a namesake", async (site, svix) => {
    const call = await furnish(site, svix);
    const other = await Site.create(site.t, site.postern);
    await answers(request(other, "POST", "/app", { body: { name: "Namesake", uid: app } }), 201);
    const upserts = [A, E, T].map((path) => `PUT ${path}`);
    await assertNoEffect(site, async () => {
      for (const path of ["/event-type", `/app/${app}/endpoint`, `/app/${app}/msg`])
        assert.deepEqual((await request(other, "GET", path)).json.data, []);
      assert.deepEqual(pluck((await request(other, "GET", "/app")).json.data, "name"), [
        "Namesake",
      ]);
      for (const row of naming(/{(endpoint|msg)_id}/))
        await call(row, other.key, upserts.includes(row.route) ? 201 : 404, { app_id: app });
      for (const row of naming(/{app_id}/).filter(({ route }) => !upserts.includes(route)))
        await call(row, other.key, 404);
      await call({ route: `GET ${T}` }, other.key, 404);
    });
  });

  test("an inline application needs the right to make one", async (site, svix) => {
    const { secret: key } = await keyWith(site, [EMIT]);
    const body = { eventType, payload: {}, application: { name: "Globex", uid: "globex" } };
    await answers(request(site, "POST", "/app/globex/msg", { key, body }), 403);
    assert.equal((await svix.application.list()).data.length, 1);
    await answers(request(site, "POST", `/app/${app}/msg`, { key, body }), 202);
  });

  test("the audit log has no secret, header or payload", async (site, svix) => {
    const [secret, mark] = [`whsec_${"a".repeat(32)}`, "private"];
    const { id } = await svixHook(site, 200, { secret, headers: { a: mark } });
    await svix.endpoint.getSecret(app, id);
    await svix.endpoint.patchHeaders(app, id, { headers: { b: mark } });
    await svix.endpoint.getHeaders(app, id);
    await svix.message.expungeContent(app, (await send(site, { payload: { mark } })).id);
    const entries = await entriesOf(site, { scope: `tenant:${app}` });
    assert.equal(entries.filter(({ target }) => target === id).length, 4);
    assert.doesNotMatch(JSON.stringify(entries), /whsec_|private/);
  });
});
