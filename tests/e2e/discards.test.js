// What an operator has discarded after its fan-out goes again only if an operator says so.

import assert from "node:assert/strict";

import { finish } from "./history-support.js";
import { ago, HOUR, pluck, refused, sharing } from "./support.js";

const tenant = "acme";
const lately = () => ago(HOUR);

// A tenant's endpoint that is paused and is owed two events.
async function owedTwo(site) {
  const hook = await site.hook(200, { tenant });
  await hook.pause();
  const ids = await site.emitMany(2, { tenant });
  await hook.written(2);
  return { hook, ids };
}

async function backfillNew(site) {
  const hook = await site.hook(200, { tenant });
  const counts = await finish(site.api.backfillEndpoint, { endpoint_id: hook.id, since: lately() });
  return { hook, counts: [counts.created ?? 0, counts.skipped_discarded ?? 0] };
}

sharing("discarded events", {}, (test) => {
  test("a backfill leaves them out, and explain says why", async (site) => {
    const { ids } = await owedTwo(site);
    await finish(site.api.discardUnsent, { event_id: ids[0], confirm: true });
    const { hook, counts } = await backfillNew(site);
    assert.deepEqual(counts, [1, 1]);
    assert.deepEqual(pluck(await hook.deliveries(), "event_id"), [ids[1]]);
    const { verdicts } = await site.api.explainEvent({ id: ids[0] });
    assert.deepEqual(pluck(verdicts, "reason"), ["DISCARDED", "DISCARDED"]);
  });

  test("discarding a tenant's work recalls only the events that were still owed", async (site) => {
    const sent = await site.hook(200, { tenant });
    await site.emit({ tenant });
    await sent.settled(1);
    await owedTwo(site);
    await finish(site.api.discardUnsent, { tenant, confirm: true });
    assert.deepEqual((await backfillNew(site)).counts, [1, 2]);
  });

  test("an event that is named is recalled although it has arrived", async (site) => {
    const hook = await site.hook(200, { tenant });
    const event_id = await site.emit({ tenant });
    const [{ id }] = await hook.settled(1);
    await finish(site.api.discardUnsent, { event_id, dry_run: true });
    const dry = { endpoint_id: (await site.hook(200, { tenant })).id, since: lately() };
    assert.equal((await finish(site.api.backfillEndpoint, { ...dry, dry_run: true })).created, 1);

    await finish(site.api.discardUnsent, { event_id, confirm: true });
    assert.deepEqual((await backfillNew(site)).counts, [0, 1]);
    const own = await site.clientWith(["READ", "MANAGE_ENDPOINTS"], tenant);
    await refused(own.retryDelivery({ id }), "PERMISSION_DENIED", /discarded/);
  });

  test("emptying one endpoint's queue leaves its events free for another", async (site) => {
    const { hook } = await owedTwo(site);
    await finish(site.api.discardUnsent, { endpoint_id: hook.id, confirm: true });
    assert.deepEqual((await backfillNew(site)).counts, [2, 0]);
  });

  test("only an operator replays them, and can choose not to", async (site) => {
    const { hook } = await owedTwo(site);
    await finish(site.api.discardUnsent, { endpoint_id: hook.id, confirm: true });
    await hook.resume();
    const replay = async (api, fields) => {
      const counts = await finish(api.replayDeliveries, { endpoint_id: hook.id, ...fields });
      return ["replayed", "replayed_discarded", "skipped_discarded"].map(
        (name) => counts[name] ?? 0,
      );
    };

    const own = await site.clientWith(["READ", "MANAGE_ENDPOINTS"], tenant);
    assert.deepEqual(await replay(own), [0, 0, 2]);
    const [{ id }] = await hook.deliveries();
    await refused(own.retryDelivery({ id }), "PERMISSION_DENIED", /^id: .*discarded/);
    assert.deepEqual(await replay(site.api, { skip_discarded: true }), [0, 0, 2]);
    const { stdout } = await site.run(["deliveries", "replay", "--skip-discarded", "--json"]);
    assert.equal(JSON.parse(stdout).skipped_discarded, 2);
    await site.roundTrip();
    assert.equal(hook.requests.length, 0);

    assert.deepEqual(await replay(site.api), [2, 2, 0]);
    await hook.received(2);
  });
});
