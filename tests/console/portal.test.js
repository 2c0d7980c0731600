import assert from "node:assert/strict";

import { HIDDEN, show, SHOWN, tenant } from "../e2e/portal-support.js";
import { HOUR, pluck, verify } from "../e2e/support.js";
import { duration, startReceiver } from "../harness/index.js";
import {
  browsing,
  button,
  dialog,
  field,
  link,
  lists,
  overflow,
  PHONE,
  recordAnswers,
  rows,
  shows,
  takeSecret,
} from "./support.js";

const prepare = () => ({ settings: { max_attempts: 2, breaker_threshold: 0 } });

browsing("the portal", prepare, (test) => {
  test("a customer goes from a link, through a failing endpoint, to a replay", async (site) => {
    await show(site, SHOWN.type);
    await show(site, HIDDEN.type, false);
    const receiver = await startReceiver(site.t, { status: 500, body: "the ledger is locked" });
    const page = await site.portal(tenant);
    await shows(page, "No endpoints yet");

    await button(page, "Add endpoint").click();
    await field(page, "URL").fill(receiver.url);
    await page.getByLabel(SHOWN.type).check();
    assert.equal(await page.getByText(HIDDEN.type).count(), 0);
    await button(page, "Add").click();
    const secret = await takeSecret(page);

    await site.emitMany(3, SHOWN);
    await lists(page, 3, "Exhausted");
    await rows(page).last().click();
    await shows(page, "the ledger is locked");
    await shows(page, "No more attempts will be made");
    await button(page, "Raw").click();
    const first = receiver.requests.find(({ json }) => json.sequence === 1);
    assert.equal(await field(page, "Body of every attempt").innerText(), first.text);

    receiver.answer = 200;
    await link(page, receiver.url).click();
    await button(page, "Replay failures").click();
    await shows(dialog(page), "3 deliveries to replay.");
    await button(page, "Replay").click();
    await shows(dialog(page), "3 deliveries queued again.");
    await button(page, "Close").click();
    await lists(page, 3, "Delivered");
    await shows(page, "Healthy");

    const replayed = receiver.requests.filter(({ status }) => status === 200);
    const data = replayed.map((request) => verify(secret, request).data);
    assert.deepEqual(pluck(data, "n").sort(), [0, 1, 2]);
  });

  test("a replay releases what an open breaker holds", async (site) => {
    await show(site, SHOWN.type);
    const policy = { max_attempts: 1, breaker_threshold: 1, breaker_cooldown: duration(HOUR) };
    const hook = await site.hook(500, { tenant, policy });
    await site.emit(HIDDEN);
    await hook.becomes((health) => health.circuit_opened_at);
    await site.emitMany(2, SHOWN);
    const page = await site.portal(tenant);
    await rows(page).click();
    await lists(page, 2, "Breaker open");

    hook.receiver.answer = 200;
    await button(page, "Replay failures").click();
    await shows(dialog(page), "0 deliveries to replay, besides those held.");
    await button(page, "Replay").click();
    await lists(page, 2, "Delivered");
    assert.equal(hook.requests.length, 3);
  });

  test("on a phone, a customer edits, rotates, tests and deletes an endpoint", async (site) => {
    const hook = await site.hook(200, {
      tenant,
      description: "x".repeat(200),
      customer_types_only: true,
    });
    const page = await site.portal(tenant, PHONE);
    await rows(page).click();

    await button(page, "Edit").click();
    await field(page, "URL").fill("not a URL");
    await button(page, "Save").click();
    await shows(dialog(page).getByRole("alert"), /url/i);
    await field(page, "URL").fill(`${hook.receiver.url}/v2`);
    await page.getByText("Headers and filters").click();
    await button(page, "Add a header").click();
    await field(page, "The header's name").fill("X-Team");
    await field(page, "The header's value").fill("billing");
    await button(page, "Save").click();
    await shows(page, "Saved.");

    await button(page, "Rotate secret").click();
    await field(page, "The old secret stops signing").selectOption("0");
    await button(page, "Rotate").click();
    const secret = await takeSecret(page);
    await button(page, "Send a test").click();
    const [request] = await hook.received(1);
    assert.equal(verify(secret, request).type, "postern.endpoint.test");
    assert.throws(() => verify(hook.secret, request));
    assert.deepEqual([request.path, request.headers["x-team"]], ["/hook/v2", "billing"]);
    await lists(page, 1);
    assert.equal(await overflow(page), 0);

    await button(page, "Delete").click();
    await button(dialog(page), "Delete").click();
    await shows(page, "No endpoints yet");
  });

  test("a link that has expired shows nothing but that", async (site) => {
    const hook = await site.hook(200, { tenant });
    const { url } = await site.api.createPortalLink({ tenant, lifetime: duration(1000) });
    const page = await site.visit(url);
    await shows(page, "This link has expired");
    assert.equal(await page.evaluate(() => sessionStorage.length), 0);

    const again = await site.tab();
    const answers = recordAnswers(again);
    await again.goto(url);
    await shows(again, "This link has expired");
    assert.ok(!(await answers()).includes(hook.id));
    await again.goto((await site.api.createPortalLink({ tenant })).url);
    await lists(again, 1, hook.receiver.url);
  });

  test("a link that ends takes the page with it, and leaves a form to be copied", async (site) => {
    const hook = await site.hook(200, { tenant });
    const { url, key_id } = await site.api.createPortalLink({ tenant });
    const page = await site.visit(url);
    await rows(page).click();
    await button(page, "Edit").click();
    await field(page, "Description").fill("Half-written");
    await site.api.revokeKey({ id: key_id });

    await shows(page, "This link has expired");
    await button(page, "Save").click();
    await shows(dialog(page), "The link expired, so nothing was changed.");
    assert.equal(await field(page, "Description").inputValue(), "Half-written");
    await button(page, "Cancel").click();
    await dialog(page).waitFor({ state: "detached" });
    assert.ok(!(await page.content()).includes(hook.receiver.url));
  });

  test("another tenant's ids, and the operator's, open nothing", async (site) => {
    await show(site, SHOWN.type);
    await show(site, HIDDEN.type, false);
    const own = await site.hook(200, { tenant });
    const failing = (fields) =>
      site.hook({ status: 500, body: "private" }, { description: "private", ...fields });
    const others = [await failing({ tenant: "globex" }), await failing({ tenant, internal: true })];
    await site.emit({ ...SHOWN, tenant: "globex", payload: '"private"' });
    await site.emit({ ...HIDDEN, payload: '"private"' });
    await site.emit(SHOWN);
    const hidden = (await own.settled(2)).find(({ type }) => type === HIDDEN.type);
    const paths = [`deliveries/${hidden.id}`];
    for (const other of others) {
      paths.push(`endpoints/${other.id}`, `deliveries/${(await other.settled(1))[0].id}`);
    }

    const page = await site.portal(tenant);
    const answers = recordAnswers(page);
    await lists(page, 1);
    await link(page, "Deliveries").click();
    await lists(page, 1, SHOWN.type);
    assert.equal(await rows(page).count(), 1);
    for (const path of paths) {
      await page.goto(`${site.origin}/portal/${path}`);
      await shows(page.getByRole("alert"), "Not found");
    }
    await page.goto(`${site.origin}/portal/deliveries?tenant=globex`);
    await shows(page.getByRole("alert"), "Not allowed");

    assert.ok((await answers()).includes(own.id));
    assert.doesNotMatch(await answers(), /private|signin/);
  });

  test("a token does not open the console, nor a key the portal", async (site) => {
    const { token } = await site.api.createPortalLink({ tenant });
    const page = await site.console("/", { key: token });
    await shows(page, "The console needs an API key.");
    await page.goto(`${site.origin}/portal#token=${site.key}`);
    await shows(page, "This link is not valid");
    assert.equal(await page.evaluate(() => sessionStorage.length), 0);
  });
});
