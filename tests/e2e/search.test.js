// Finding an event by a key, by an indexed value or by a piece of its payload.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";

import { millis, test, until } from "../harness/index.js";
import { countSearchEntries, relayedEvents } from "../harness/storage/index.js";
import { allOf, asTenant, finish, pagesOf, relayed } from "./history-support.js";
import { HIDDEN, openPortal, SHOWN, tenant } from "./portal-support.js";
import { alone, invalid, pluck, range, refused, sharing, Site, tablesHolding } from "./support.js";

const found = async ({ api }, request) => pluck(await allOf(api.listEvents, request), "id");

const index = ({ api }, search, name = "test.event") =>
  api.setType({ type: { name, search }, update_mask: { paths: ["search"] } });

const order = (id) => `{"order":{"id":${id}}}`;

function findingTests(test) {
  test("an indexed value is found as a string, as a number and in a list", async (site) => {
    const unindexed = await site.emit({ payload: order(4711) });
    await relayed(site);
    await site.run(["types", "set", "test.event", "--search", "/order/id", "--search", "/other"]);
    const payloads = [
      order(4711),
      order('"4711"'),
      order('"\\u0034711"'),
      order("[1, 4711, 4711]"),
      '{"order":{"id":4711},"other":4711}',
      order(47110),
      order('{"deeper":4711}'),
      '{"elsewhere":4711}',
      order("9007199254740993"),
      order("9007199254740992"),
      order('"Zoë"'),
    ];
    const ids = await site.emitMany(payloads.length, (n) => ({ payload: payloads[n] }));
    await relayed(site);

    assert.deepEqual((await found(site, { value: "4711" })).sort(), ids.slice(0, 5).sort());
    assert.deepEqual(await found(site, { value: "9007199254740993" }), [ids[8]]);
    assert.deepEqual(await found(site, { value: "Zoë" }), [ids[10]]);
    assert.deepEqual(await found(site, { value: "471" }), []);
    assert.ok((await found(site, { contains: "4711" })).includes(unindexed));
  });

  test("values that cannot be indexed stop no event", async (site) => {
    await index(site, ["/order/id"]);
    const hook = await site.hook();
    const values = ['"\\u0000"', '"\\ud800"', `"${"x".repeat(5000)}"`, `[${range(500)}]`, "null"];
    await site.emitMany(values.length, (n) => ({ payload: order(values[n]) }));
    await hook.received(values.length);
    await invalid(index(site, ["order"]), /search/);
    await invalid(index(site, ["/a", "/b", "/c", "/d", "/e"]), /search/);
  });

  test("each search goes by pages, newest first, and joins the other filters", async (site) => {
    for (const name of ["a", "b"]) await index(site, ["/order/id"], name);
    const ids = [];
    for (const n of range(6)) {
      const keys = { ordering_key: "line", idempotency_key: "once" };
      ids.unshift(
        await site.emit({ type: "ba"[n % 2], tenant: `t${n}`, payload: order(7), ...keys }),
      );
    }
    await site.emit({ type: "a", payload: order(8), ordering_key: "lines", idempotency_key: "o" });
    await relayed(site);

    for (const [name, text] of Object.entries({
      value: "7",
      ordering_key: "line",
      idempotency_key: "once",
      contains: '"id":7',
    })) {
      const search = { [name]: text };
      assert.deepEqual(await found(site, { ...search, page_size: 2 }), ids, name);
      assert.deepEqual(await found(site, { ...search, type: "a" }), [ids[0], ids[2], ids[4]], name);
      assert.deepEqual(await found(site, { ...search, tenant: "t5" }), [ids[0]], name);
      assert.deepEqual(await found(site, { ...search, states: ["WAITING"] }), [], name);
      const { stdout } = await site.run(["events", "list", `--${name.replace("_", "-")}`, text]);
      assert.deepEqual(stdout.match(/evt_\w+/g), ids, name);
    }
    assert.deepEqual(await found(site, { value: "7", ordering_key: "lines" }), []);
    await invalid(site.api.listEvents({ value: "7", idempotency_key: "once" }), /either/);
  });

  test("contains takes its text as it is, but for the case of ASCII letters", async (site) => {
    const payloads = ['"Order 100% A_B"', '"order 1000 axb"', '"a\\\\b é"'];
    const ids = await site.emitMany(3, (n) => ({ payload: payloads[n] }));
    for (const [contains, n] of [
      ["100%", 0],
      ["a_b", 0],
      ["ORDER 1000", 1],
      ["\\\\b é", 2],
    ]) {
      assert.deepEqual(await found(site, { contains }), [ids[n]], contains);
    }
    await invalid(site.api.listEvents({ contains: "x".repeat(256) }), /contains/);
    for (const name of ["contains", "value", "ordering_key", "idempotency_key"])
      await invalid(site.api.listEvents({ [name]: "a\0b" }), new RegExp(name));
  });
}

function confinementTests(test) {
  test("a redacted field is never found, even while it is stored", async (site) => {
    const secret = randomUUID();
    await index(site, ["/code", "/card/number", "/list", "/user"]);
    await (await site.hook()).pause();
    const fields = { code: secret, card: { number: secret }, list: ["a", secret], user: "ann" };
    const redact = ["/code", "/card", "/list/1"];
    const id = await site.emit({ payload: JSON.stringify(fields), redact });
    await relayed(site);

    assert.equal((await tablesHolding(site.postern, secret)).length, 1);
    assert.deepEqual(await found(site, { value: "ann" }), [id]);
    assert.deepEqual(await found(site, { contains: '"code":"[redacted]"' }), [id]);
    for (const guess of [
      { value: secret },
      { contains: secret },
      { contains: `"code":"${secret[0]}` },
      { contains: '"number"' },
    ]) {
      assert.deepEqual(await found(site, guess), []);
    }
  });

  test("a right guess at one does not show in the paging either", async (site) => {
    await (await site.hook()).pause();
    await site.emitMany(30, { tenant, payload: '{"code":"418093"}', redact: ["/code"] });
    const pages = (contains) => pagesOf(site.api.listEvents, { tenant, contains, page_size: 2 });
    assert.deepEqual(await pages("4180"), await pages("4181"));
  });

  test("a search keeps to its environment, its key's tenant and a portal's types", async (site) => {
    const portal = await openPortal(site);
    const elsewhere = await Site.create(site.t, site.postern);
    const same = { payload: order(7), ordering_key: "line", idempotency_key: "once" };
    for (const each of [site, elsewhere])
      for (const { type } of [SHOWN, HIDDEN]) await index(each, ["/order/id"], type);
    await elsewhere.emit({ ...SHOWN, ...same });
    await site.emit({ ...SHOWN, ...same, tenant: "other" });
    const hidden = await site.emit({ ...HIDDEN, ...same, idempotency_key: "hidden" });
    const shown = await site.emit({ ...SHOWN, ...same });
    await Promise.all([relayed(site), relayed(elsewhere)]);

    const own = { api: await asTenant(site, tenant) };
    for (const search of [{ value: "7" }, { ordering_key: "line" }, { contains: "order" }]) {
      assert.equal((await found(site, search)).length, 3);
      assert.deepEqual(await found(own, search), [shown, hidden]);
      assert.deepEqual(await found(portal, search), [shown]);
      await refused(portal.api.listEvents({ ...search, tenant: "other" }), "PERMISSION_DENIED");
    }
    for (const each of [own, portal])
      assert.deepEqual(await found(each, { idempotency_key: "once" }), [shown]);
    assert.deepEqual(await found(portal, { idempotency_key: "hidden" }), []);
  });
}

sharing("searching events", {}, (test) => {
  for (const declare of [findingTests, confinementTests]) declare(test);
});

test("a long scan stops, says how far it has come, and goes on", async (t) => {
  const site = await alone(t, { replicas: { relay: 0, dispatcher: 0, sender: 0, sweeper: 0 } });
  const id = await site.emit({ payload: order(4711) });
  await relayedEvents(site, 30_000, { type: "later" });

  const { events, next_page_token, searched_back_to } = await site.api.listEvents({
    contains: "4711",
  });
  assert.deepEqual(events, []);
  assert.ok(millis(searched_back_to) >= millis((await site.api.getEvent({ id })).created_at));
  assert.ok(next_page_token);
  assert.deepEqual(await found(site, { contains: "4711" }), [id]);
  const { stdout, stderr } = await site.run(["events", "list", "--contains", "4711"]);
  assert.match(stdout + stderr, new RegExp(`${id}|back to`));
});

test("what was indexed goes with a purge, and with a prune", async (t) => {
  const settings = { chore_prune: false, retain_events: "1ms", retain_deliveries: "1ms" };
  const site = await alone(t, { settings, replicas: { sender: 0 } });
  await index(site, ["/order/id"]);
  await site.emitMany(6, (n) => ({
    tenant: n < 2 ? tenant : "other",
    payload: order(`[7,1${n}]`),
  }));
  await relayed(site);
  const entries = await countSearchEntries(site);

  await finish(site.api.purgeTenant, { tenant, confirm: tenant });
  assert.equal(await countSearchEntries(site), (entries * 4) / 6);
  assert.equal((await found(site, { value: "7" })).length, 4);
  await until(async () => {
    await site.run(["prune"]);
    return (await found(site, {})).length === 0;
  }, "every event to be pruned");
  assert.equal(await countSearchEntries(site), 0);
});
