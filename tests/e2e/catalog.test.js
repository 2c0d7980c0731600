import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";

import { until } from "../harness/index.js";
import { allOf, cli, cliError, pagesOf, relayed } from "./history-support.js";
import { inbox } from "./pull-support.js";
import { invalid, pluck, range, refused, sharing, Site, tablesHolding } from "./support.js";

const set = ({ api }, name, fields, paths) =>
  api.setType({ type: { name, ...fields }, update_mask: paths && { paths } });

const uses = async ({ api }, request) =>
  Object.fromEntries(
    (await allOf(api.listTypes, { with_use: true, ...request })).map((it) => [it.name, it.use]),
  );

// Each way to emit. They give the event's id.
const ROUTES = [
  (site, event) => site.emit(event),
  async ({ api }, event) => (await api.emit({ payload: "{}", ...event })).event_id,
  async (site, event) => (await site.emitMany(1, event))[0],
];

sharing("the catalogue", {}, (test) => {
  test("a type keeps what it is given, and a mask changes only what it names", async (site) => {
    const fields = {
      description: "O'Brien's <b>invoice</b>\n\\",
      example: '{"z":1,  "a":1.10}',
      customer_visible: true,
      redact: ["/a~1b", '/"{,}'],
      no_consumer_reason: "for the archive",
      archived: true,
      deprecated: true,
      group: "Billing",
      schemas: '{"1": {"type":"object"}}',
      schema: '{"required": ["z"]}',
      schema_mode: "WARN",
      search: ["/z"],
    };
    const made = await set(site, "invoice.paid", fields);
    const { created_at } = made;
    const whole = { name: "invoice.paid", ...fields, use: null, created_at };
    assert.deepEqual(made, { ...whole, updated_at: created_at, etag: made.etag });
    const { updated_at, etag } = await set(site, whole.name, { description: "new" }, [
      "description",
    ]);
    assert.notDeepEqual(updated_at, created_at);
    assert.deepEqual((await site.api.listTypes()).types, [
      { ...whole, description: "new", updated_at, etag },
    ]);

    const reset = await set(site, whole.name, {});
    assert.deepEqual([reset.customer_visible, reset.redact, reset.example], [false, [], ""]);
    await site.api.deleteType({ name: whole.name });
    assert.deepEqual((await site.api.listTypes()).types, []);
    await refused(site.api.deleteType({ name: whole.name }), "NOT_FOUND");
  });

  test("a bad type is refused by field", async (site) => {
    for (const [field, value] of [
      ...["", "a b", "a.*", "x".repeat(256)].map((name) => ["name", name]),
      ["description", "x".repeat(1025)],
      ["description", "a\0b"],
      ["example", "{oops}"],
      ["example", `"${"x".repeat(16 * 1024)}"`],
      ["group", "x".repeat(256)],
      ["schemas", "[]"],
      ["schemas", `{"1":"${"x".repeat(64 * 1024)}"}`],
      ["redact", ["code"]],
      ["redact", range(33).map((n) => `/${n}`)],
      ["no_consumer_reason", "x".repeat(1025)],
    ]) {
      await invalid(set(site, "a", { [field]: value }), new RegExp(`${field}\\S*: `));
    }
    await invalid(set(site, "a", {}, ["colour"]), /update_mask: /);
    assert.deepEqual((await site.api.listTypes()).types, []);
  });

  test("a type's fields are redacted however it is emitted, beside the event's own", async (site) => {
    await set(site, "signin.code", { redact: ["/code"] });
    const hook = await site.hook(({ body }) => ({ status: 200, body }));
    await hook.pause();
    const [code, pin] = [randomUUID(), randomUUID()];
    const event = { type: "signin.code", payload: JSON.stringify({ code, pin }), redact: ["/pin"] };
    for (const emit of ROUTES) {
      const { payload } = await site.api.getEvent({ id: await emit(site, event) });
      assert.deepEqual(JSON.parse(payload), { code: "[redacted]", pin: "[redacted]" });
    }
    await site.api.deleteType({ name: event.type });
    const [{ id }] = await hook.written(3);
    const { request_body } = await site.api.getDelivery({ id });
    await hook.resume();

    await hook.settled(3);
    for (const { json } of hook.requests) assert.deepEqual(json.data, { code, pin });
    const { text } = hook.requests.find(({ json }) => json.delivery_id === id);
    assert.equal(request_body, text.replace(code, "[redacted]").replace(pin, "[redacted]"));
    assert.deepEqual(await tablesHolding(site.postern, code), []);
  });

  test("an event with all the pointers it may have still takes its type's", async (site) => {
    const pointers = (prefix) => range(32).map((n) => `/${prefix}${n}`);
    await set(site, "a", { redact: pointers("type") });
    const event = { type: "a", payload: '{"type31":1,"own31":2}', redact: pointers("own") };
    for (const emit of ROUTES) {
      const { payload } = await site.api.getEvent({ id: await emit(site, event) });
      assert.equal(payload, '{"type31":"[redacted]","own31":"[redacted]"}');
    }
  });

  test("a strict environment refuses unknown types, in SQL and by RPC, and no other does", async (site) => {
    const lenient = await Site.create(site.t, site.postern);
    await set(site, "known");
    await set(lenient, "unknown");
    await site.api.configureCatalog({ refuse_unknown_types: true });
    assert.equal((await site.api.listTypes()).refuse_unknown_types, true);

    const cause = /type: .*catalog/;
    await assert.rejects(site.emit({ type: "unknown" }), { code: "22023", message: cause });
    await invalid(site.api.emit({ type: "unknown", payload: "{}" }), cause);
    await invalid(
      site.emitMany(3, (n) => ({ type: n === 2 ? "unknown" : "known" })),
      /^events\[2\].*type: /,
    );
    assert.deepEqual((await site.api.listEvents()).events, []);
    for (const emit of ROUTES) {
      await emit(site, { type: "known" });
      await emit(lenient, { type: "other" });
    }

    const hook = await site.hook();
    await site.api.sendTestEvent({ endpoint_id: hook.id });
    await until(() => hook.requests.some(({ json }) => json.type === "postern.endpoint.test"));
    await site.api.configureCatalog({ refuse_unknown_types: false });
    for (const emit of ROUTES) await emit(site, { type: "unknown" });
  });

  test("one caller's unknown type fails no other's event that shares its commit", async (site) => {
    await set(site, "known");
    await site.api.configureCatalog({ refuse_unknown_types: true });
    const types = range(100).map((n) => (n % 5 ? "known" : "unknown"));
    const calls = await Promise.allSettled(
      types.map((type) => site.api.emit({ type, payload: "1" })),
    );
    assert.deepEqual(
      calls.map(({ reason }) => reason?.status),
      types.map((type) => (type === "known" ? undefined : "INVALID_ARGUMENT")),
    );
    assert.equal((await allOf(site.api.listEvents)).length, 80);
  });

  test("a type that was emitted, with no consumer and no reason for that, is flagged", async (site) => {
    await set(site, "excused", { no_consumer_reason: "kept for the record" });
    await set(site, "idle");
    await set(site, "orphan");
    const hook = await site.hook(200, { types: ["taken.*"] });
    const box = await inbox(site, { types: ["taken.twice"] });
    await site.api.disableEndpoint(await site.hook(200, { types: ["stray"] }));
    await site.api.deleteEndpoint(await site.hook(200, { types: ["orphan"] }));
    await site.hook(200, { customer_types_only: true });
    for (const type of ["excused", "orphan", "stray", "stray", "taken.twice"]) {
      await site.emit({ type, tenant: randomUUID() });
    }
    await relayed(site);

    const none = { consumer_count: 0, consumers: [] };
    const found = await uses(site, { page_size: 2 });
    found["taken.twice"].consumers.sort();
    assert.deepEqual(found, {
      excused: { catalogued: true, events: 1, ...none, unconsumed: false },
      idle: { catalogued: true, events: 0, ...none, unconsumed: false },
      orphan: { catalogued: true, events: 1, ...none, unconsumed: true },
      stray: { catalogued: false, events: 2, ...none, unconsumed: true },
      "taken.twice": {
        catalogued: false,
        events: 1,
        consumer_count: 2,
        consumers: [hook.id, box.id].sort(),
        unconsumed: false,
      },
    });
    assert.deepEqual(Object.keys(await uses(site, { name: "stray" })), ["stray"]);
    const { stdout } = await cli(site, "types list");
    assert.deepEqual(stdout.match(/^\S+(?= .*(unconsumed|no consumer))/gim), ["orphan", "stray"]);
    assert.match(stdout, new RegExp(`^taken.twice .*${box.id}`, "m"));

    const tenant = await site.clientWith(["READ"], "acme");
    await refused(tenant.listTypes({ with_use: true }), "PERMISSION_DENIED", /with_use/);
  });

  test("pages give every type once, by name", async (site) => {
    const names = ["B", "a", "a-b", "a.b", "a/b", "a:b", "a_b", "ab"];
    for (const name of [...names].reverse()) await set(site, name);
    const pages = await pagesOf(site.api.listTypes, { page_size: 3 });
    assert.deepEqual(pluck(pages.flat(), "name"), names);
    assert.deepEqual(pluck(pages, "length"), [3, 3, 2]);
  });

  test("the command line sets, shows, configures and deletes", async (site) => {
    const file = join(site.t.directory(), "example.json");
    writeFileSync(file, '\ufeff{"n": 1.10}\r\n');
    await cli(site, `types set a.b --example @${file} --customer-visible --redact /x --redact /y`);
    await cli(site, "types set a.b --description later");
    const [type] = (await site.api.listTypes()).types;
    assert.deepEqual(
      [type.description, type.example, type.customer_visible, type.redact],
      ["later", '{"n": 1.10}', true, ["/x", "/y"]],
    );
    assert.match((await cli(site, "types get a.b")).stdout, /description +later/);

    await cli(site, "types configure --refuse-unknown=true");
    await cli(site, "types delete a.b");
    assert.match(await cliError(site, "emit a.b {}"), /type: .*catalog/);
    assert.match(await cliError(site, "types get a.b"), /a\.b/);
    await cli(site, "types configure --refuse-unknown=false");
    await cli(site, "emit a.b {}");
  });
});
