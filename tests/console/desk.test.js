// The jobs of support staff: finding what happened, and looking after tenants and types.

import assert from "node:assert/strict";

import { relayed } from "../e2e/history-support.js";
import { refused, statusOf } from "../e2e/support.js";
import { until } from "../harness/index.js";
import {
  browsing,
  button,
  card,
  dialog,
  field,
  go,
  link,
  lists,
  recordCalls,
  rows,
  shows,
  takeSecret,
} from "./support.js";

const SCHEMA = JSON.stringify({ type: "object", properties: { total: { type: "number" } } });

async function search(page, text) {
  await field(page, "Search").fill(text);
  await page.keyboard.press("Enter");
}

const typeNamed = async ({ api }, name) => (await api.listTypes({ name })).types[0];

browsing(
  "the support desk",
  () => ({}),
  (test) => {
    test("one box finds an order's webhook, and what the receiver answered", async (site) => {
      await site.api.setType({ type: { name: "order.paid", search: ["/order/id"] } });
      const answer = { status: 200, headers: { "x-request-id": "req-77" }, body: "thanks" };
      const hook = await site.hook(answer, {
        tenant: "acme",
        external_id: "shop",
        headers: { "x-token": "hunter2" },
      });
      await site.emit({
        type: "order.paid",
        tenant: "acme",
        payload: '{"order": {"id": 4711}, "note": "Blue Teapot"}',
        idempotency_key: "evt_from_the_host",
        ordering_key: "cart-9",
      });
      await site.emit({ payload: '{"card": "4242-4242"}', redact: ["/card"] });
      const [delivery] = await hook.settled(1);

      const page = await site.console();
      for (const [text, way] of [
        ["evt_from_the_host", "Idempotency key"],
        ["cart-9", "Ordering key"],
        ["blue tea", "Payload text"],
      ]) {
        await search(page, text);
        await lists(page, 1, way);
      }
      await search(page, "4242-4242");
      await shows(page, "No event matches");
      await search(page, "shop");
      await shows(card(page, "Names"), hook.receiver.url);
      await search(page, "acme");
      await link(card(page, "Names"), "acme").waitFor();
      await search(page, delivery.id);
      await page.waitForURL(`**/deliveries/${delivery.id}`);

      await search(page, "4711");
      await lists(page, 1, /Delivered.*acme.*Indexed value/);
      await link(page, "order.paid").click();
      await link(card(page, "What became of it"), hook.receiver.url).click();
      await shows(field(page, "Response"), "thanks");
      await shows(field(page, "Response headers"), "x-request-id: req-77");
      await shows(field(page, "Request headers"), "x-token: [masked]");
      await shows(field(page, "Request headers"), "webhook-signature: [masked]");
    });

    test("a scan says how far it has come, and goes on when asked", async (site) => {
      await site.emitMany(25, { payload: '{"colour": "mauve"}' });
      const page = await site.console("/search?q=mauve");
      await shows(page, "20 matches, stopped at");
      await lists(page, 20);
      await button(page, "Search further").click();
      await shows(page, "25 matches in all");
      await lists(page, 25);
    });

    test("a delivery is sent again as it was, or transformed again", async (site) => {
      const code = (n) => `function handler(w) { w.payload = { version: ${n} }; return w; }`;
      const hook = await site.hook(200, { transformation: code(1) });
      await site.emit();
      const [{ id }] = await hook.settled(1);
      await hook.update({ transformation: code(2) });
      const page = await site.console(`/deliveries/${id}`);
      await button(page, "Send again").click();
      await hook.attempted(1, 2);
      await button(page, "Transform and send again").click();
      await hook.attempted(1, 3);

      await hook.update({ transformation: code(3) });
      await go(page, `/endpoints/${hook.id}`);
      await button(page, "Replay failures").click();
      await dialog(page).getByLabel("The receiver gets them a second time").check();
      await dialog(page).getByLabel("Transform them again").check();
      await shows(dialog(page), "1 delivery to replay");
      await button(page, "Replay").click();
      const versions = (await hook.received(4)).map(({ json }) => json.version);
      assert.deepEqual(versions, [1, 1, 2, 3]);
    });

    test("a type is not overwritten by adding it, nor by an edit made meanwhile", async (site) => {
      const name = "billing/invoice.paid";
      const hook = await site.hook(200, { types: [name] });
      await site.api.setType({ type: { name, description: "First", example: '{"n": 1}\n' } });
      const page = await site.console("/types");
      await lists(page, 1, hook.receiver.url);
      await button(page, "Add type").click();
      await field(page, "Name").fill(name);
      await button(page, "Save").click();
      await shows(dialog(page), `The catalogue has ${name} already.`);
      await button(page, "Cancel").click();

      await link(page, name).click();
      await shows(card(page, "Details"), hook.receiver.url);
      await button(page, "Edit").click();
      await field(page, "Description").fill("Mine");
      const theirs = { type: { name, example: "{}" }, update_mask: { paths: ["example"] } };
      await site.api.setType(theirs);
      const calls = recordCalls(page, "SetType");
      await button(page, "Save").click();
      await shows(dialog(page), "Someone else changed this type meanwhile");
      assert.equal((await typeNamed(site, name)).description, "First");
      await button(page, "Save").click();
      await dialog(page).waitFor({ state: "detached" });
      const { description, example } = await typeNamed(site, name);
      assert.deepEqual([description, example], ["Mine", "{}"]);
      assert.equal(calls.at(-1).postDataJSON().updateMask, "description");

      await button(page, "Delete").click();
      await button(dialog(page), "Delete").click();
      await shows(page, "No event types yet");
    });

    test("a schema is tried on past events, and then marks those that break it", async (site) => {
      const type = "order.paid";
      await site.emit({ type, payload: '{"total": 1}' });
      const unfit = await site.emit({ type, payload: '{"total": "1"}' });
      await relayed(site);
      const page = await site.console("/types");
      await button(rows(page), "Edit").click();
      await page.getByText("Schema and search").click();
      await field(page, "JSON Schema").fill(SCHEMA);
      await button(page, "Try on past events").click();
      await shows(dialog(page), "2 events of the last 7 days, of which 1 would break it.");
      await shows(dialog(page), `${unfit} /total: type`);
      await field(page, "Mode").selectOption({ index: 1 });
      await field(page, "Search pointers").fill("/id\n/order/id");
      await button(page, "Save").click();
      await lists(page, 1, "Schema warns");
      assert.deepEqual((await typeNamed(site, type)).search, ["/id", "/order/id"]);

      await site.emit({ type, payload: '{"total": null}' });
      await link(page, "Events").click();
      await link(rows(page).filter({ hasText: "Breaks its schema" }), type).click();
      await shows(page, "/total: type: must be number");
    });

    test("a tenant is registered and edited, and its channels lead to their events", async (site) => {
      const tenant = "acme.example/eu";
      const hook = await site.hook(200, { tenant, channels: ["project-7"] });
      await site.emitMany(2, (n) => ({ tenant, channels: [`project-${7 + n}`] }));
      const page = await site.console("/tenants");
      await button(page, "Register tenant").click();
      await field(page, "Id").fill(tenant);
      await field(page, "Contact email").fill("ops@acme.example");
      await button(page, "Save").click();
      await lists(page, 1, hook.receiver.url);
      await page.reload();

      await button(page, "Edit").click();
      await field(page, "Rate limit").fill("50");
      const theirs = { tenant: { id: tenant, name: "Acme" }, update_mask: { paths: ["name"] } };
      await site.api.setTenant(theirs);
      await button(page, "Save").click();
      await shows(page, "50 a second");
      const { name, contact_email } = await site.api.getTenant({ id: tenant });
      assert.deepEqual([name, contact_email], ["Acme", "ops@acme.example"]);
      await button(page, "Unregister").click();
      await button(dialog(page), "Unregister").click();
      await shows(page, "Not registered");

      await link(page, "channels").click();
      await link(page, "project-7").click();
      await lists(page, 1, '{"n":0}');
      assert.equal(await rows(page).count(), 1);
    });

    test("a portal link can be read-only, and can be ended", async (site) => {
      const { id } = await site.hook(200, { tenant: "acme" });
      const page = await site.console("/tenants/view?tenant=acme");
      await button(page, "Portal link").click();
      await dialog(page).getByLabel("Read-only").check();
      await button(page, "Make link").click();
      const url = await takeSecret(page);
      const portal = site.postern.client(url.split("token=")[1]);
      await portal.getEndpoint({ id });
      await refused(portal.pauseEndpoint({ id }), "PERMISSION_DENIED");

      await button(page, "End a portal link").click();
      await field(page, "Link or its id").fill(url);
      await button(page, "End link").click();
      await until(async () => (await statusOf(portal.getOwnKey())) === "UNAUTHENTICATED");
    });
  },
);
