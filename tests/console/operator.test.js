import assert from "node:assert/strict";

import { ONCE } from "../e2e/history-support.js";
import { HOUR, refused } from "../e2e/support.js";
import { deploy, duration, QUICK, startReceiver, test, until } from "../harness/index.js";
import { ageHeartbeats, poison, StoredChain } from "../harness/storage/index.js";
import {
  BrowsedSite,
  browsing,
  button,
  card,
  dialog,
  field,
  go,
  link,
  lists,
  overflow,
  PHONE,
  rows,
  shows,
  startBrowser,
  takeSecret,
} from "./support.js";

const ACTIONS = ["Send a test", "Edit", "Rotate secret", "Replay failures", "Send again"];

async function offered(page) {
  const names = await page.getByRole("button").allInnerTexts();
  return ACTIONS.filter((action) => names.includes(action));
}

test("a stopped sender raises a warning on every page, until it is back", async (t) => {
  const postern = await deploy(t, { settings: QUICK });
  const site = new BrowsedSite(t, { postern, browser: await startBrowser(t) });
  const [[sender], [admin]] = [postern.replicas.sender, postern.replicas.admin];
  const hook = await site.hook();
  await until(async () => (await site.api.getStatus()).problems.length === 0);
  const page = await site.console();
  const warning = page.getByRole("alert");
  await shows(page.getByRole("listitem").filter({ hasText: "sender" }), "Working");
  assert.equal(await warning.count(), 0);

  await sender.stop();
  await site.emitMany(3);
  // This stands in for the half minute after which a service counts as missing.
  await ageHeartbeats(site, "31 seconds", "sender");
  await shows(warning, "The sender has stopped working");
  await shows(card(page, "Delivery backlog"), /^Ready\s*3$/);
  await link(page, "Endpoints").click();
  await lists(page, 1);
  await shows(warning, "Deliveries are written but not sent.");

  await sender.start();
  await hook.received(3);
  await warning.waitFor({ state: "detached" });

  await admin.kill();
  await shows(page, "This page is out of date");
  assert.equal(await rows(page).count(), 1);
});

const prepare = () => ({ settings: { event_max_attempts: 2 } });

browsing("the console", prepare, (test) => {
  test("a key is asked for, checked, kept for the tab, and forgotten", async (site) => {
    const page = await site.visit(`${site.origin}/keys`);
    await field(page, "API key").fill("wrong");
    await page.keyboard.press("Enter");
    await shows(page, "That key is unknown, expired or revoked.");
    await field(page, "API key").fill(site.key);
    await page.keyboard.press("Enter");
    await lists(page, 1, "Signed in");
    await page.reload();
    await button(page, "Sign out").click();
    await page.reload();
    await field(page, "API key").waitFor();
  });

  test("the overview counts attempts, and names a failing endpoint", async (site) => {
    await site.hook();
    const failing = await site.hook(503, { tenant: "acme", policy: ONCE });
    await site.emitMany(4, (n) => ({ tenant: n ? "globex" : "acme" }));
    const page = await site.console();
    await shows(card(page, "Throughput"), "4 delivered");
    await shows(card(page, "Failures"), "1 of 5 attempts, 20.0%");
    await shows(card(page, "Latency"), "latest median");
    await shows(card(page, "Failing endpoints"), failing.receiver.url);
  });

  test("filters and pages live in the address, and an event is explained", async (site) => {
    await site.hook(200, { tenant: "acme", types: ["user.*"] });
    await site.hook({ status: 500 }, { tenant: "acme", policy: ONCE });
    const payload = '{"cents": 12345678901234567890}';
    const id = await site.emit({ type: "invoice.paid", tenant: "acme", payload });
    await site.emitMany(27, { tenant: "globex" });
    const page = await site.console("/events?type=test.event");
    await lists(page, 25);
    await button(page, "Next").click();
    await lists(page, 2);
    await page.reload();
    await lists(page, 2);

    await field(page, "Type").fill("invoice.*");
    await page.keyboard.press("Enter");
    await lists(page, 1);
    assert.equal(page.url(), `${site.origin}/events?type=invoice.*`);
    await field(page, "State").selectOption("Scheduled");
    await shows(page, "Nothing matches");
    await page.goBack();
    await lists(page, 1);

    await page.locator("h1").click();
    await page.keyboard.press("/");
    await page.keyboard.insertText(id);
    await page.keyboard.press("Enter");
    await lists(page, 1, "Type not subscribed");
    await lists(page, 1, "Exhausted");
    await shows(field(page, "Payload"), "12345678901234567890");
  });

  test("a period is typed in local time, and a half-typed one changes nothing", async (site) => {
    const since = "2020-01-01T23:00:00.000Z";
    const page = await site.console(`/events?since=${since}`, { timezoneId: "Europe/Paris" });
    const filter = (name) => new URL(page.url()).searchParams.get(name);
    assert.equal(await field(page, "From").inputValue(), "2020-01-02T00:00");
    await field(page, "From").press("Backspace");
    assert.equal(filter("since"), since);
    await field(page, "Until").fill("2020-07-01T12:00");
    assert.equal(filter("until"), "2020-07-01T10:00:00.000Z");
  });

  test("an operator adds an endpoint, and retries past its open breaker", async (site) => {
    const receiver = await startReceiver(site.t, 500);
    const page = await site.console("/endpoints");
    await button(page, "Add endpoint").click();
    await field(dialog(page), "URL").fill(receiver.url);
    await field(dialog(page), "Tenant").fill("acme");
    await field(page, "Other types").fill("test.*");
    await button(page, "Add").click();
    await takeSecret(page);
    const id = page.url().split("/").at(-1);
    const policy = { max_attempts: 1, breaker_threshold: 1, breaker_cooldown: duration(HOUR) };
    await site.api.updateEndpoint({ endpoint: { id, policy }, update_mask: { paths: ["policy"] } });

    await site.emit({ tenant: "acme" });
    await shows(page, "Breaker open");
    await rows(page).click();
    receiver.answer = 200;
    await button(page, "Retry now").click();
    await button(page, "Reset health").click();
    await shows(card(page, "Attempts"), "HTTP 200");
    assert.equal(receiver.requests.length, 2);
  });

  test("the form and the page offer what each kind of endpoint has", async (site) => {
    const page = await site.console("/endpoints");
    await button(page, "Add endpoint").click();
    await field(dialog(page), "Kind").selectOption({ label: "Pull: claimed by your listeners" });
    await field(dialog(page), "URL").waitFor({ state: "detached" });
    await field(dialog(page), "Tenant").fill("acme");
    await field(page, "Other types").fill("test.*");
    await button(page, "Add").click();
    await shows(page, "Pull: ep_");
    assert.deepEqual(await offered(page), ["Send a test", "Edit", "Replay failures"]);

    const stream = await site.hook(200, { tenant: "acme", kind: "AUDIT_STREAM", types: [] });
    await link(page.getByRole("navigation"), "Endpoints").click();
    await rows(page).filter({ hasText: "The audit log" }).click();
    await shows(card(page, "Settings"), "Audit stream");
    assert.deepEqual(await offered(page), ["Edit", "Rotate secret", "Replay failures"]);
    await button(page, "Edit").click();
    assert.equal(await field(dialog(page), "URL").inputValue(), stream.endpoint.url);
    assert.equal(await field(dialog(page), "Other types").count(), 0);
  });

  test("an endpoint of a later release's kind is shown, and cannot be edited", async (site) => {
    const { id } = await site.hook();
    const page = await site.tab();
    await page.route("**/GetEndpoint", (route) => route.fulfill({ json: { id, kind: 99 } }));
    await page.goto(`${site.origin}/endpoints/${id}#key=${site.key}`);
    await shows(page, `Unknown kind: ${id}`);
    assert.deepEqual(await offered(page), ["Replay failures"]);
  });

  test("a tenant's key is offered nothing that sends to the host's endpoints", async (site) => {
    const tenant = "acme";
    const own = await site.hook(200, { tenant });
    const internal = await site.hook(200, { tenant, internal: true, external_id: "ledger" });
    const pull = await site.api.createEndpoint({
      endpoint: { tenant, kind: "PULL", types: ["*"] },
    });
    await site.emit({ tenant });
    const [[ours], [theirs]] = [await own.settled(1), await internal.settled(1)];
    const permissions = ["READ", "MANAGE_ENDPOINTS"];
    const { secret } = await site.api.createKey({ key: { permissions, tenant } });

    const offers = async (path, text) => {
      const page = await site.console(path, { key: secret });
      await shows(page, text);
      return offered(page);
    };
    assert.deepEqual(await offers(`/endpoints/${own.id}`, own.endpoint.url), ACTIONS.slice(0, 4));
    assert.deepEqual(await offers(`/deliveries/${ours.id}`, "Send again"), ["Send again"]);
    assert.deepEqual(await offers(`/endpoints/${internal.id}`, "Internal: ledger"), []);
    assert.deepEqual(await offers(`/endpoints/${pull.id}`, `Pull: ${pull.id}`), []);
    assert.deepEqual(await offers(`/deliveries/${theirs.id}`, "Only the host may read it."), []);
  });

  test("a replay of several steps counts them all, keeps to the filters, and takes discards only if told", async (site) => {
    const hook = await site.hook();
    await hook.pause();
    await site.emitMany(1101, (n) => ({ type: n ? "invoice.paid" : "user.joined" }));
    await hook.written(1101);
    let resume_token = "";
    do {
      const request = { endpoint_id: hook.id, confirm: true, resume_token };
      ({ resume_token } = await site.api.discardUnsent(request));
    } while (resume_token);

    const page = await site.console("/deliveries?type=invoice.paid");
    await button(page, "Replay failures").click();
    await shows(dialog(page), "0 deliveries to replay.");
    await dialog(page).getByLabel("Also those that were discarded").check();
    await shows(dialog(page), "1,100 deliveries to replay.");
    await button(page, "Replay").click();
    await shows(dialog(page), "Replay finished");
    await shows(dialog(page), "1,100 deliveries queued again.");
    await shows(dialog(page), "1,100 will wait");
    assert.equal((await site.api.getDeliveryBacklog()).held, 1100);
  });

  test("a dead letter shows its error, and is requeued", async (site) => {
    const hook = await site.hook();
    const cure = await poison(site);
    await site.emit({ type: "poison" });
    const page = await site.console("/dead-letters");
    await lists(page, 1, "this event is poison");
    await cure();
    await button(page, "Requeue").click();
    await shows(page, "No dead letters");
    await hook.received(1);
  });

  test("the audit log shows an entry, and where its chain was tampered with", async (site) => {
    const entry = { scope: "tenant:acme", actor: "user:1", action: "invoice.refunded" };
    await site.api.appendAuditEntries({ entries: [entry, { ...entry, actor_label: "Ada" }] });
    const page = await site.console("/audit?scope=tenant:acme");
    await shows(page, "Verified through entry 2");
    await button(page, entry.action).first().click();
    await shows(dialog(page), "Ada (user:1)");
    await page.keyboard.press("Escape");

    await new StoredChain(site, entry.scope).changeEntry(1, { actor: "user:2" });
    await button(page, "Verify").click();
    await shows(page, "Broken at entry 1");
  });

  test("a new key sees only the pages that it may, and can be revoked", async (site) => {
    const page = await site.console("/keys");
    await button(page, "Create key").click();
    await field(page, "Name").fill("support");
    await page.getByLabel("Read endpoints").check();
    await button(page, "Create").click();
    const key = await takeSecret(page);
    await refused(site.postern.client(key).listKeys(), "PERMISSION_DENIED");

    const reader = await site.console("/keys", { key });
    await shows(reader, "This key cannot open this page");
    assert.deepEqual(await reader.getByRole("navigation").getByRole("link").allInnerTexts(), [
      "Overview",
      "Endpoints",
      "Events",
      "Deliveries",
      "Event types",
      "Tenants",
      "Channels",
    ]);
    await link(reader, "Overview").click();
    await shows(reader, "No endpoint is failing.");
    assert.equal(await reader.getByRole("alert").count(), 0);

    await button(rows(page).filter({ hasText: "support" }), "Revoke").click();
    await button(dialog(page), "Revoke").click();
    await shows(reader, "That key is unknown, expired or revoked.");
  });

  test("every page fits a phone, with long names in it", async (site) => {
    const [tenant, type] = ["t".repeat(200), "y".repeat(200)];
    const hook = await site.hook(500, { tenant, policy: ONCE });
    const event = await site.emit({ tenant, type, payload: `"${"p".repeat(500)}"` });
    const [delivery] = await hook.settled(1);
    const page = await site.console("/", PHONE);
    for (const [path, text] of [
      ["/", tenant],
      ["/endpoints", tenant],
      [`/endpoints/${hook.id}`, type],
      ["/events", type],
      [`/events/${event}`, "Exhausted"],
      ["/deliveries", type],
      [`/deliveries/${delivery.id}`, type],
      ["/types", type],
      [`/types/view?name=${type}`, "Not catalogued"],
      [`/tenants/view?tenant=${tenant}`, hook.receiver.url],
      ["/search?q=ppp", type],
      ["/audit", hook.id],
      ["/keys", "Signed in"],
    ]) {
      await go(page, path);
      await shows(page, text);
      assert.equal(await overflow(page), 0, path);
    }
  });
});
