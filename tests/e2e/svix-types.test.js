// Svix's event types, which are the catalogue, and their examples.

import assert from "node:assert/strict";

import { Webhook } from "svix";

import { allOf } from "./history-support.js";
import { pluck } from "./support.js";
import {
  answers,
  app,
  assertHas,
  assertPages,
  missing,
  refusesEach,
  request,
  send,
  sharingSvix,
  svixHook,
} from "./svix-support.js";

const name = "invoice.paid";
const TYPE = {
  name,
  description: "An invoice was paid",
  deprecated: true,
  groupName: "Billing",
  schemas: { 1: { type: "no such type", examples: [{ invoice: 1 }, { invoice: 2 }] } },
};
const BARE = { deprecated: false, archived: false, groupName: null, schemas: null };

const namesOf = ({ data }) => pluck(data, "name");
const catalogueOf = async ({ api }) => (await api.listTypes()).types;

sharingSvix("Svix's event types", {}, (test) => {
  test("a type is in the catalogue for customers, with its first example", async (site, svix) => {
    const made = await svix.eventType.create(TYPE);
    assertHas(made, { ...TYPE, archived: false });
    assert.deepEqual(await svix.eventType.get(name), made);
    const [native] = await catalogueOf(site);
    assertHas(native, { name, description: TYPE.description, group: "Billing", deprecated: true });
    assertHas(native, { customer_visible: true, example: '{"invoice":1}' });
  });

  test("a change leaves alone what Svix has no field for", async (site, { eventType }) => {
    const own = { customer_visible: false, redact: ["/code"], no_consumer_reason: "Not yet" };
    await site.api.setType({ type: { name, description: "Native", ...own } });
    assertHas(await eventType.get(name), { ...BARE, description: "Native" });
    await eventType.update(name, { description: "Put" });
    await eventType.patch(name, { description: "Patched" });
    assertHas((await catalogueOf(site))[0], { ...own, description: "Patched" });
  });

  test("a deletion archives, which frees the name, and `expunge` removes", async (site, svix) => {
    const { eventType } = svix;
    const hook = await svixHook(site);
    await eventType.create(TYPE);
    await answers(eventType.create(TYPE), 409, "event_type_exists");
    await eventType.delete(name);
    await eventType.delete(name);
    assertHas(await eventType.get(name), { ...TYPE, archived: true });
    assert.deepEqual(namesOf(await eventType.list()), []);
    assert.deepEqual(namesOf(await eventType.list({ includeArchived: true })), [name]);
    await send(site, { eventType: name });
    await hook.received(1);

    assertHas(await eventType.create({ name, description: "" }), { ...BARE, description: "" });
    await eventType.delete(name, { expunge: true });
    await missing(eventType.get(name));
    await missing(eventType.delete(name));
    assert.deepEqual(await catalogueOf(site), []);
  });

  test("PUT replaces all, or makes the type that its path names", async (site) => {
    const put = (body) => request(site, "PUT", `/event-type/${name}`, { body });
    const made = await answers(put({ ...TYPE, name: undefined }), 201);
    assertHas(made, TYPE);
    const replaced = await answers(put({ description: "Bare" }), 200);
    assertHas(replaced, { ...BARE, name, description: "Bare", createdAt: made.createdAt });
    assert.ok(new Date(replaced.updatedAt) > new Date(made.updatedAt));
  });

  test("PATCH changes what it names, and null clears", async (_, { eventType }) => {
    const patch = (fields) => eventType.patch(name, fields);
    await missing(patch({ description: "" }));
    await eventType.create(TYPE);
    assertHas(await patch({ archived: true }), { ...TYPE, archived: true });
    assertHas(await patch(BARE), { ...TYPE, ...BARE });
    await refusesEach(patch, { description: [null], archived: [null] });
  });

  test("bad fields are refused by Svix's names, and make nothing", async (site, svix) => {
    const create = (fields) => svix.eventType.create({ ...TYPE, ...fields });
    const sized = (bytes) => ({ 1: { title: "x".repeat(bytes - '{"1":{"title":""}}'.length) } });
    await refusesEach(create, {
      name: [undefined, "a b", "a.*", "x".repeat(256)],
      description: ["x".repeat(1025)],
      groupName: ["x".repeat(256)],
      schemas: [[1], "text", sized(65_537)],
    });
    assert.deepEqual(await catalogueOf(site), []);
    const most = { name: "x".repeat(255), description: "x".repeat(1024), schemas: sized(65_536) };
    assertHas(await create(most), most);
  });

  test("a list goes by name, and has schemas only if they are wanted", async (_, svix) => {
    const { eventType } = svix;
    for (const name of "ebdac") await eventType.create({ ...TYPE, name });
    await eventType.create({ ...TYPE, name: "bb", archived: true });
    await assertPages((options) => eventType.list(options), [..."abcde"], { field: "name" });
    const descending = (options) => eventType.list({ ...options, order: "descending" });
    await assertPages(descending, [..."edcba"], { field: "name" });
    assert.ok(!(await eventType.list()).data[0].schemas);
    assertHas((await eventType.list({ withContent: true })).data[0], { schemas: TYPE.schemas });
  });

  test("an example goes to one endpoint, whatever its types and channels", async (site, svix) => {
    await svix.eventType.create(TYPE);
    const hook = await svixHook(site, 200, { filterTypes: ["user.*"], channels: ["eu"] });
    await svixHook(site);
    const webhook = new Webhook((await svix.endpoint.getSecret(app, hook.id)).key);
    const path = `/app/${app}/endpoint/${hook.id}/send-example`;
    const examples = [
      [{ eventType: name }, { invoice: 1 }],
      [{ eventType: name, exampleIndex: 1 }, { invoice: 2 }],
      [{ eventType: name, payload: { own: true } }, { own: true }],
      [{ eventType: "svix.ping" }, { success: true }],
    ];
    for (const [n, [body, payload]] of examples.entries()) {
      const { id, eventType } = await answers(request(site, "POST", path, { body }), 200);
      const { text, headers } = (await hook.received(n + 1))[n];
      assert.deepEqual([webhook.verify(text, headers), headers["svix-id"]], [payload, id]);
      assert.equal(eventType, body.eventType);
      assertHas(await svix.message.get(app, id), { eventType, payload });
      assertHas(await site.api.getEvent({ id }), { type: "postern.endpoint.test" });
    }
    assert.equal((await svix.message.list(app, { eventTypes: [name] })).data.length, 3);
    assert.equal((await allOf(site.api.listDeliveries)).length, examples.length);
  });

  test("an example of a hidden type is refused, since a portal would show it", async (site, svix) => {
    await site.api.setType({ type: { name, example: "{}", customer_visible: false } });
    const { id } = await svixHook(site);
    await answers(svix.endpoint.sendExample(app, id, { eventType: name }), 400, "generic_error");
    assert.deepEqual(await allOf(site.api.listEvents), []);
  });

  test("an example that does not exist is refused", async (site, svix) => {
    await svix.eventType.create(TYPE);
    await svix.eventType.create({ name: "bare", description: "" });
    const { id } = await svixHook(site);
    const example = (fields) => svix.endpoint.sendExample(app, id, fields);
    await missing(example({ eventType: "unknown" }));
    for (const fields of [{ eventType: "bare" }, { eventType: name, exampleIndex: 2 }])
      await answers(example(fields), 400, "invalid_scheme");
    assert.deepEqual(await allOf(site.api.listEvents), []);
  });
});
