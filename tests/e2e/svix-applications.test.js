// Svix's applications, which are registered tenants.

import assert from "node:assert/strict";

import { startReceiver, until } from "../harness/index.js";
import { allOf } from "./history-support.js";
import { pluck, range, refused, statusOf, tablesHolding } from "./support.js";
import {
  answers,
  app,
  assertHas,
  assertPages,
  conflicts,
  idsOf,
  inOrder,
  missing,
  refusedFor,
  refusesEach,
  request,
  send,
  sharingSvix,
  svixHook,
} from "./svix-support.js";

const GLOBEX = { name: "Globex", uid: "globex", metadata: { plan: "gold" }, throttleRate: 7 };

const tenantsOf = async ({ api }) => pluck(await allOf(api.listTenants), "id");

function namingTests(test) {
  test("an application is a tenant, named by its uid or else by its id", async (site, svix) => {
    const globex = await svix.application.create(GLOBEX);
    assertHas(globex, { ...GLOBEX, rateLimit: 7 });
    assert.match(globex.id, /^app_[0-9A-Za-z]{27}$/);
    assertHas(await site.api.getTenant({ id: "globex" }), {
      application_id: globex.id,
      uid: "globex",
      name: "Globex",
      metadata: GLOBEX.metadata,
      rate_limit: 7,
    });
    for (const name of [globex.id, "globex"])
      assert.deepEqual(await svix.application.get(name), globex);

    const { id } = await svix.application.create({ name: "Nameless" });
    assertHas(await site.api.getTenant({ id }), { application_id: id, uid: "" });
  });

  test("a tenant is an application once it is registered", async (site, svix) => {
    await site.emit({ tenant: "a b/c" });
    await missing(svix.application.get("a b/c"));
    await missing(svix.message.list("a b/c"));
    const { application_id: id } = await site.api.setTenant({ tenant: { id: "a b/c" } });
    assertHas(await svix.application.get("a b/c"), { id, uid: "a b/c", name: "a b/c" });
    assert.equal((await svix.message.list(id)).data.length, 1);
  });

  test("a later uid is an alias, which emit() does not understand", async (site, svix) => {
    const hook = await svixHook(site);
    const { id } = await svix.application.patch(app, { uid: "renamed" });
    await missing(svix.application.get(app));
    for (const tenant of ["renamed", id]) await site.emit({ tenant });
    const emitted = await site.emit({ tenant: app });
    const sent = await svix.message.create("renamed", { eventType: "a", payload: {} });

    assert.equal((await site.api.getEvent(sent)).tenant, app);
    assert.deepEqual(idsOf(await svix.message.list("renamed")), [sent.id, emitted]);
    assert.deepEqual(pluck(await hook.settled(2), "event_id").sort(), [emitted, sent.id]);
    const { stdout } = await site.run(["tenants", "list"]);
    for (const name of [app, id, "renamed"]) assert.ok(stdout.includes(name), stdout);
  });

  test("a uid is taken while it is another application's uid or tenant", async (_, svix) => {
    const { application } = svix;
    await application.create(GLOBEX);
    const take = async (uid) => {
      await conflicts(application.create({ name: "Thief", uid }));
      await conflicts(application.patch("globex", { uid }));
      await conflicts(application.update("globex", { name: "Thief", uid }));
    };
    await take(app);
    await application.patch(app, { uid: "renamed" });
    await take(app);
    await take("renamed");
    await conflicts(application.getOrCreate({ name: "Thief", uid: app }));

    await application.patch("renamed", { uid: app });
    assert.equal((await application.patch("globex", { uid: "renamed" })).name, "Globex");
  });

  test("get-or-create makes one application, however many race", async (site, svix) => {
    const call = (body) => request(site, "POST", "/app?get_if_exists=true", { body });
    const race = await Promise.all(range(8).map(() => call(GLOBEX)));
    assert.deepEqual(pluck(race, "status").sort(), [...Array(7).fill(200), 201]);
    assert.equal(new Set(pluck(race, "text")).size, 1);
    const again = await svix.application.getOrCreate({ name: "Other", uid: "globex" });
    assertHas(again, { ...GLOBEX, id: race[0].json.id });

    await inOrder(2, () => answers(call({ name: "Nameless" }), 201));
    assert.equal((await tenantsOf(site)).length, 4);
  });

  test("of applications that race for a uid, one gets it", async (site, svix) => {
    const rivals = await inOrder(4, () => svix.application.create({ name: "Rival" }));
    const body = { name: "Rival", uid: "prize" };
    const race = await Promise.all([
      ...rivals.map(({ id }) => request(site, "PATCH", `/app/${id}`, { body })),
      request(site, "POST", "/app", { body }),
    ]);
    assert.deepEqual(pluck(race, "status").sort().slice(1), [409, 409, 409, 409]);
    await answers(request(site, "GET", "/app/prize"), 200);
  });
}

function changeTests(test) {
  test("PUT replaces all, or makes one whose uid is only the body's", async (site, svix) => {
    const put = (name, body) => request(site, "PUT", `/app/${name}`, { body });
    const { id, createdAt } = await answers(put("unused", GLOBEX), 201);
    await missing(svix.application.get("unused"));
    const replaced = await answers(put("globex", { name: "Bare" }), 200);
    assertHas(replaced, { id, createdAt, name: "Bare", uid: null, throttleRate: null });
    assert.deepEqual(replaced.metadata, {});
    assert.deepEqual(await tenantsOf(site), [app, "globex"]);
  });

  test("neither PUT nor PATCH touches what Svix has no field for", async (site, svix) => {
    await site.api.setTenant({ tenant: { id: app, contact_email: "a@b" } });
    await svix.application.update(app, { name: "Put", uid: app });
    await svix.application.patch(app, { name: "Patched" });
    assertHas(await site.api.getTenant({ id: app }), { name: "Patched", contact_email: "a@b" });
  });

  test("PATCH changes what it names, and null clears", async (_, { application }) => {
    const { id } = await application.create(GLOBEX);
    assertHas(await application.patch(id, {}), GLOBEX);
    const change = { metadata: { seats: "3" }, rateLimit: 9 };
    assertHas(await application.patch(id, change), { ...GLOBEX, ...change, throttleRate: 9 });
    const nulls = { uid: null, throttleRate: null, metadata: null };
    assertHas(await application.patch(id, nulls), { ...nulls, name: "Globex", metadata: {} });
    await refusedFor(application.patch(id, { name: null }), "name");
    await missing(application.patch("unknown", { name: "Nobody" }));
  });

  test("bad fields are refused by name, and make nothing", async (site, svix) => {
    const create = (fields) => svix.application.create({ name: "Globex", ...fields });
    await refusesEach(create, {
      name: [undefined, "", "a\0b", "x".repeat(256), 7],
      uid: ["a b", "app_mine", "x".repeat(256)],
      metadata: [{ a: 1 }, { a: "x".repeat(4096) }],
      rateLimit: [-1, "many"],
      throttleRate: [-1],
    });
    assert.deepEqual(await tenantsOf(site), [app]);
    const most = { name: "x".repeat(255), uid: "x".repeat(255) };
    assertHas(await create(most), most);
  });

  test("a list goes oldest first, or as `order` says", async (_, { application }) => {
    const made = await inOrder(4, (n) => application.create({ name: "A", uid: `z${9 - n}` }));
    const ids = pluck([await application.get(app), ...made], "id");
    await assertPages((options) => application.list(options), ids);
    const descending = (options) => application.list({ ...options, order: "descending" });
    await assertPages(descending, ids.reverse());
  });

  test("a deletion purges the tenant, and frees its names", async (site, svix) => {
    const mark = `private to ${site.environment}`;
    const { id } = await svix.application.patch(app, { name: mark, uid: "renamed" });
    await svix.application.create(GLOBEX);
    const hook = await svixHook(site, 200, { description: mark }, id);
    await svix.message.create(id, { eventType: "a", payload: { mark } });
    await hook.settled(1);
    const { getOwnKey } = await site.clientWith(["READ"], app);

    await svix.application.delete("renamed");
    await missing(svix.application.get(id));
    await missing(svix.application.delete(id));
    await missing(svix.message.create(id, { eventType: "a", payload: {} }));
    await refused(site.api.getEndpoint({ id: hook.id }), "NOT_FOUND");
    assert.deepEqual(await tablesHolding(site, mark), []);
    assert.deepEqual(await tenantsOf(site), ["globex"]);

    for (const uid of [app, "renamed"]) await svix.application.create({ name: "New", uid });
    const fresh = await send(site);
    assert.deepEqual(idsOf(await svix.message.list(app)), [fresh.id]);
    await until(async () => (await statusOf(getOwnKey())) === "UNAUTHENTICATED");
  });

  test("what is added during a deletion is not left to the uid's next owner", async (site, svix) => {
    const { url } = await startReceiver(site.t);
    const added = [];
    const addUntilGone = async (path, body) => {
      const { status, json } = await request(site, "POST", path, { body });
      if (status === 404) return;
      assert.ok(status < 300, json.detail);
      added.push(json);
      await addUntilGone(path, body);
    };
    for (const uid of range(10).map((n) => `leaving-${n}`)) {
      await svix.application.create({ name: "Leaving", uid });
      await Promise.all([
        svix.application.delete(uid),
        ...range(2).flatMap(() => [
          addUntilGone(`/app/${uid}/endpoint`, { url }),
          addUntilGone(`/auth/app-portal-access/${uid}`, {}),
        ]),
      ]);
    }
    assert.deepEqual(await allOf(site.api.listEndpoints), []);
    for (const key of pluck(added, "token").filter(Boolean))
      await answers(request(site, "GET", "/event-type", { key }), 401);
  });
}

sharingSvix("Svix's applications", {}, (test) => {
  changeTests(test);
  namingTests(test);
});
