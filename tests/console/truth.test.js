// The console claims no more than it knows.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";

import { ONCE } from "../e2e/history-support.js";
import { HOUR, range, refused } from "../e2e/support.js";
import { createDatabase, deploy, QUICK, startPostgres, test, until } from "../harness/index.js";
import { ageHeartbeats, StoredChain } from "../harness/storage/index.js";
import {
  BrowsedSite,
  browsing,
  button,
  card,
  dialog,
  field,
  go,
  lists,
  rows,
  shows,
  startBrowser,
} from "./support.js";

test("without a database the services are unknown, and its return raises no alarm", async (t) => {
  const postgres = await startPostgres(t);
  const postern = await deploy(t, { db: await createDatabase(t, postgres), settings: QUICK });
  const site = new BrowsedSite(t, { postern, browser: await startBrowser(t) });
  await site.hook();
  await site.emitMany(2);
  const page = await site.console();
  const services = page.getByRole("list", { name: "Services" }).getByRole("listitem");
  const allSay = (hasText) => until(async () => (await services.filter({ hasText }).count()) === 5);
  await allSay("Working");
  await shows(card(page, "Throughput"), "2 delivered");

  await postgres.stop();
  await allSay("Unknown, seen");
  await shows(page, /What you see was read .* ago/);
  await shows(card(page, "Throughput"), "2 delivered");

  // This stands in for a long outage, after which the sender has yet to be heard from.
  await postern.replicas.sender[0].kill();
  const outage = Date.now();
  await refused(site.api.getStatus(), "UNAVAILABLE");
  await postgres.start();
  await ageHeartbeats(site, "5 minutes", "sender");
  const sender = services.filter({ hasText: "sender" });
  await shows(sender, /seen \d+ min ago/);
  // The alarm is rightly raised half a minute on, which a very slow machine can reach.
  const [text, alarms] = [await sender.innerText(), await page.getByText("has stopped").count()];
  assert.ok((text.includes("Unknown") && alarms === 0) || Date.now() - outage > 20_000, text);
});

browsing(
  "saying what is true",
  () => ({}),
  (test) => {
    test("a test that must wait says for what, beside the button that lifts it", async (site) => {
      const hook = await site.hook(200, { tenant: "acme" });
      await site.api.createHold({ tenant: "acme", reason: "a migration" });
      await hook.pause();
      const page = await site.console(`/endpoints/${hook.id}`);
      await button(page, "Send a test").click();
      await shows(page, "Queued, but not sent: the endpoint is paused");
      await button(page, "Resume").click();
      await shows(page, "Resumed. Nothing is sent yet: sending is on hold.");
      await button(page, "Release the hold").click();
      await shows(dialog(page), "a migration");
      assert.equal(hook.requests.length, 0);
      await button(dialog(page), "Release").click();
      await hook.received(1);
    });

    test("an endpoint that answers only 429 is not healthy, and its wait has an end", async (site) => {
      const policy = { ...ONCE, retry_max_delay: { seconds: 7200 } };
      const hook = await site.hook(200, { policy });
      await site.emit();
      await hook.settled(1);
      hook.receiver.answer = { status: 429, headers: { "retry-after": "3600" } };
      await site.emit();
      await hook.settled(2);
      const page = await site.console(`/endpoints/${hook.id}`);
      await shows(page, /sending goes on in \d+ (min|h)/);
      assert.equal(await page.getByText("Healthy", { exact: true }).count(), 0);

      await button(page, "Replay failures").click();
      await shows(dialog(page), "1 delivery to replay");
      await button(page, "Replay").click();
      await shows(dialog(page), "The receiver asked for a wait");
      hook.receiver.answer = 200;
      await button(dialog(page), "Reset health").click();
      await hook.received(3);
    });

    test("a period selects by the time that the list shows", async (site) => {
      const hook = await site.hook();
      const id = await site.emit({ deliver_at: new Date(Date.now() + 300) });
      await hook.settled(1);
      const page = await site.console("/deliveries");
      const shown = Date.parse(await rows(page).locator("time").last().getAttribute("datetime"));
      const { created_at: emitted } = await site.api.getEvent({ id });
      assert.ok(Math.abs(shown - (emitted.seconds * 1000 + emitted.nanos / 1e6)) <= 1);
      const iso = (ms) => new Date(ms).toISOString();
      await go(page, `/deliveries?since=${iso(shown + 2)}`);
      await shows(page, "Nothing matches");
      await go(page, `/deliveries?since=${iso(shown - HOUR)}&until=${iso(shown + 2)}`);
      await lists(page, 1);

      await go(page, "/?window=7d");
      const { step } = await site.api.getTraffic({ window: { seconds: 7 * 86_400 } });
      await shows(card(page, "Throughput"), `per ${step.seconds / 60} minutes`);
    });

    test("every audit chain is verified, and a broken one comes first", async (site) => {
      const scopes = range(9).map((n) => `tenant:${n}`);
      const entries = scopes.map((scope) => ({ scope, actor: "user:1", action: "user.joined" }));
      await site.api.appendAuditEntries({ entries });
      await new StoredChain(site, scopes.at(-1)).changeEntry(1, { actor: "user:2" });
      const { chains } = await site.api.listAuditChains({ environment: site.environment });
      const page = await site.console("/audit");
      const verification = card(page, "Verification");
      await shows(verification, `${chains.length - 1} of ${chains.length} chains verified.`);
      await shows(verification.locator("tbody tr").first(), "Broken at entry 1");
    });

    test("long names push no column out of sight, and errors are sentences", async (site) => {
      const [tenant, type] = [randomUUID(), "subscription.invoice.payment_action_required"];
      const hook = await site.hook(200, { tenant, types: [type] });
      await site.emit({ tenant, type });
      await hook.attempted(1);
      const page = await site.console("/", { viewport: { width: 900, height: 700 } });
      for (const path of ["/endpoints", "/events", "/deliveries"]) {
        await go(page, path);
        await shows(page.locator("h1"), new RegExp(path.slice(1), "i"));
        await lists(page, 1, tenant);
        const hidden = (table) => table.scrollWidth - table.clientWidth;
        assert.equal(await page.locator(".table").evaluate(hidden), 0, path);
      }
      await field(page, "Period").selectOption("Between…");
      await field(page, "Until").fill("2020-01-01T00:00");
      await shows(page, "The period must begin before it ends.");
    });
  },
);
