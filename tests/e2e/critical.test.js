// Alarms for the endpoints that the host itself depends on.

import assert from "node:assert/strict";

import { duration, scrape, test, until } from "../harness/index.js";
import { ageDeliveries } from "../harness/storage/index.js";
import { finish, ONCE } from "./history-support.js";
import { inbox, leasesOf } from "./pull-support.js";
import { alone, assertBetween, HOUR, refused } from "./support.js";

const WATCHED = { settings: { metrics_listen: "127.0.0.1:0" } };
const LATE_RETRY = { retry_delays: [duration(HOUR)] };
const EXHAUSTED = "postern_critical_deliveries_exhausted_total";

test("work that a critical endpoint keeps failing is a problem, and another's is not", async (t) => {
  const site = await alone(t, WATCHED);
  const age = async () => (await site.api.getStatus()).critical_oldest_age_seconds;
  const [customer, listener] = [
    await site.hook(500, { policy: LATE_RETRY }),
    await inbox(site, { policy: LATE_RETRY }),
  ];
  await site.emit();
  await site.api.fail({ ...leasesOf(await listener.take(1)), error: "no" });
  await customer.attempted(1);
  await ageDeliveries(site, "6 minutes");
  assert.equal(await age(), 0);

  await site.run(["endpoints", "update", listener.id, "--critical"]);
  assertBetween(await age(), 360, 420);
  const { code, stdout } = await site.run(["status"], { check: false });
  assert.equal(code, 1);
  assert.match(
    stdout,
    new RegExp(`critical endpoint ${listener.id} has been owed a delivery for 6m`),
  );
  const [sweeper] = site.postern.replicas.sweeper;
  await until(async () => (await scrape(sweeper)).postern_critical_oldest_age_seconds >= 360);

  await finish(site.api.replayDeliveries, { endpoint_id: listener.id, states: ["FAILED"] });
  const claimed = await listener.take(1);
  assertBetween(await age(), 360, 420);
  await listener.ack(claimed);
  assert.equal(await age(), 0);
});

test("a critical endpoint's exhausted deliveries are counted apart, from zero", async (t) => {
  const site = await alone(t, WATCHED);
  const { dispatcher, sweeper, admin } = site.postern.replicas;
  for (const [service] of [dispatcher, sweeper, admin])
    assert.equal((await scrape(service))[EXHAUSTED], 0);
  const hooks = [
    await site.hook(500, { policy: ONCE, critical: true }),
    await site.hook(500, { policy: ONCE }),
  ];
  await site.emit();
  for (const hook of hooks) await hook.settled(1);
  assert.equal((await scrape(dispatcher[0]))[EXHAUSTED], 1);

  await hooks[0].pause();
  await site.emit();
  await hooks[0].written(2);
  await finish(site.api.discardUnsent, { endpoint_id: hooks[0].id, confirm: true });
  assert.equal((await scrape(admin[0]))[EXHAUSTED], 0);
});

test("only an operator can mark an endpoint as critical, or undo that", async (t) => {
  const site = await alone(t);
  const hook = await site.hook(200, { tenant: "acme", critical: true });
  const narrowed = site.postern.client(site.key, { "postern-tenant": "acme" });
  for (const api of [await site.clientWith(["MANAGE_ENDPOINTS"]), narrowed]) {
    const denied = (call) => refused(call, "PERMISSION_DENIED", /critical: .*OPERATE/);
    await denied(site.postern.endpoint(hook.receiver, { tenant: "acme", critical: true }, api));
    const update = (path) =>
      api.updateEndpoint({ endpoint: { id: hook.id }, update_mask: { paths: [path] } });
    await denied(update("critical"));
    assert.equal((await update("description")).critical, true);
  }
});
