import assert from "node:assert/strict";

import { ONCE } from "../e2e/history-support.js";
import { HIDDEN, show, SHOWN, tenant } from "../e2e/portal-support.js";
import { pluck, verify } from "../e2e/support.js";
import { startReceiver } from "../harness/index.js";
import {
  browsing,
  button,
  card,
  dialog,
  field,
  link,
  lists,
  loseAnswer,
  recordAnswers,
  rows,
  save,
  shows,
  takeSecret,
} from "./support.js";

async function edit(site) {
  const page = await site.portal(tenant);
  await rows(page).click();
  await button(page, "Edit").click();
  return page;
}

const stored = ({ api }, { id }) => api.getEndpoint({ id });

const prepare = () => ({});

browsing("changes to an endpoint", prepare, (test) => {
  test("hidden types are never named, and stop only with the customer's consent", async (site) => {
    await show(site, SHOWN.type);
    await show(site, HIDDEN.type, false);
    const hook = await site.hook(200, { tenant, types: [SHOWN.type, HIDDEN.type] });
    const page = await site.portal(tenant);
    const answers = recordAnswers(page);
    await rows(page).click();
    await shows(card(page, "Settings"), "Unlisted types");
    await button(page, "Edit").click();
    await field(page, "Description").fill("Billing");
    await save(page);
    await site.emit(HIDDEN);
    await hook.received(1);

    await button(page, "Edit").click();
    await field(page, "URL").fill(`${hook.receiver.url}/v2`);
    await shows(dialog(page), "Some events will stop arriving");
    await button(page, "Save").click();
    await page.locator("input:invalid:focus").waitFor();
    assert.equal((await stored(site, hook)).customer_types_only, false);
    await field(page, "Stop sending the unlisted types").check();
    await save(page);
    const { customer_types_only, types } = await stored(site, hook);
    assert.deepEqual([customer_types_only, types], [true, [SHOWN.type, HIDDEN.type]]);
    assert.doesNotMatch(await answers(), /signin/);
  });

  test("a filter says at once what it makes of the example, and is right", async (site) => {
    const example = '{"total": 42, "id": 9007199254740993, "a/b": ["x"]}';
    await site.api.setType({ type: { name: SHOWN.type, customer_visible: true, example } });
    const hook = await site.hook(200, { tenant, customer_types_only: true });
    const page = await edit(site);
    await page.getByText("Headers and filters").click();
    await button(page, "Add a filter").click();
    for (const [pointer, value, verdict] of [
      ["/data/total", "42", "so write /total."],
      ["total", "42", "must begin with a slash: /total"],
      ["/total", '"42"', 'it has the number 42, not the text "42". Write 42.'],
      ["/a~1b/0", '["y", "x"]', "would be sent."],
      ["/id", "9007199254740992", "it has the number 9007199254740993, not"],
      ["/a~1b", "x", "not one value"],
      ["/total", "4.20e1", "would be sent."],
    ]) {
      await field(page, "The filter's name").fill(pointer);
      await field(page, "The filter's value").fill(value);
      await shows(dialog(page).getByRole("listitem"), verdict);
    }
    await save(page);
    await site.emit({ ...SHOWN, payload: example });
    await hook.received(1);
  });

  test("a new URL asks for the headers again, and a refusal is in plain words", async (site) => {
    const headers = { "X-Token": "old" };
    const hook = await site.hook(200, { tenant, headers, customer_types_only: true });
    const page = await edit(site);
    await field(page, "URL").fill("ftp://127.0.0.1/");
    await button(page, "Save").click();
    await shows(dialog(page).getByRole("alert"), /^Give the header X-Token a value/i);
    await field(page, "The header's value").fill("new");
    await button(page, "Save").click();
    await shows(dialog(page).getByRole("alert"), /^The URL must /);
    await field(page, "URL").fill(`${hook.receiver.url}/v2`);
    await save(page);
    await button(page, "Send a test").click();
    assert.equal((await hook.received(1))[0].headers["x-token"], "new");
  });

  test("a second editor is told of the first, and sends only what they edited", async (site) => {
    // Reading the form would tidy the label and the filter.
    const untidy = { labels: { team: " a " }, filters: [{ pointer: "/n", one_of: [" 1"] }] };
    const hook = await site.hook(200, { tenant, ...untidy });
    const page = await site.console(`/endpoints/${hook.id}`);
    await button(page, "Edit").click();
    await page.getByText("More options").click();
    await field(page, "Channels").fill("eu, us");
    await hook.update({ description: "Theirs" });
    await button(page, "Save").click();
    await shows(dialog(page), "Someone else changed this endpoint's description");
    assert.deepEqual((await stored(site, hook)).channels, []);

    const sent = page.waitForRequest("**/UpdateEndpoint");
    await save(page);
    assert.equal((await sent).postDataJSON().updateMask, "channels");
    const { description, channels } = await stored(site, hook);
    assert.deepEqual([description, channels], ["Theirs", ["eu", "us"]]);
    await shows(card(page, "Settings"), /^us$/);
  });

  test("adding and rotating happen once, though their answers are lost", async (site) => {
    const receiver = await startReceiver(site.t);
    const page = await site.portal(tenant);
    await button(page, "Add endpoint").click();
    await field(page, "URL").fill(receiver.url);
    await page.getByLabel("All types").check();
    const twice = async (method, verb) => {
      await loseAnswer(page, method);
      await button(page, verb).click();
      await shows(dialog(page), "It may have worked");
      await button(page, verb).dblclick();
      return takeSecret(page);
    };
    const first = await twice("CreateEndpoint", "Add");
    assert.deepEqual(pluck((await site.api.listEndpoints({})).endpoints, "url"), [receiver.url]);
    await button(page, "Rotate secret").click();
    const second = await twice("RotateEndpointSecret", "Rotate");

    await button(page, "Send a test").click();
    const [request] = await receiver.received(1);
    for (const secret of [first, second]) verify(secret, request);
  });

  test("a rotation during an overlap warns first, even on a stale page", async (site) => {
    const hook = await site.hook(200, { tenant });
    const page = await site.portal(tenant);
    await rows(page).click();
    await button(page, "Rotate secret").click();
    await site.api.rotateEndpointSecret({ id: hook.id });
    await button(page, "Rotate").click();
    await shows(dialog(page), "The last rotation is not over");
    await button(page, "Rotate").click();
    await page.locator("input:invalid:focus").waitFor();
    await site.api.sendTestEvent({ endpoint_id: hook.id });
    verify(hook.secret, (await hook.received(1))[0]);

    await field(page, "Stop that secret now").check();
    await button(page, "Rotate").click();
    const secret = await takeSecret(page);
    await button(page, "Send a test").click();
    const [, request] = await hook.received(2);
    verify(secret, request);
    assert.throws(() => verify(hook.secret, request));
  });

  test("an endpoint that answers 429 is not healthy, and a blocked test says so", async (site) => {
    await show(site, SHOWN.type);
    const hook = await site.hook(200, { tenant, policy: ONCE });
    await site.emit(SHOWN);
    await hook.settled(1);
    hook.receiver.answer = 429;
    await site.emit(SHOWN);
    await hook.settled(2);
    const page = await site.portal(tenant);
    await lists(page, 1, "Failing");

    await hook.pause();
    await rows(page).click();
    await shows(page, "The endpoint is paused");
    await button(page, "Send a test").click();
    await shows(page, "Queued, but not sent: the endpoint is paused");
    hook.receiver.answer = 200;
    await button(page, "Resume").click();
    await shows(page, "Healthy");
  });

  test("a read-only link shows everything, and offers no change", async (site) => {
    const schema = '{"required": ["total"]}';
    await site.api.setType({ type: { name: SHOWN.type, customer_visible: true, schema } });
    const hook = await site.hook(410, { tenant });
    await site.emit(SHOWN);
    await hook.becomes(({ gone }) => gone);
    const { url } = await site.api.createPortalLink({ tenant, read_only: true });
    const page = await site.visit(url);
    const offered = async () => {
      const labels = await page.locator("main button").allInnerTexts();
      return labels.filter((label) => !["Copy", "Raw"].includes(label));
    };
    await shows(page, "Read only");
    for (const text of ["Gone", "Deliveries are held", "Body of every attempt"]) {
      if (text !== "Gone") await rows(page).click();
      await shows(page, text);
      assert.deepEqual(await offered(), []);
    }
    await link(page, "Event types").click();
    await page.getByText(SHOWN.type).click();
    await shows(field(page, "JSON Schema"), '"total"');
  });
});
