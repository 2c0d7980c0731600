// Each attempt names the URL that it went to, however the endpoint changes afterwards.

import assert from "node:assert/strict";

import { duration, test } from "../harness/index.js";
import { countStored } from "../harness/storage/index.js";
import { alone, HOUR, inTurn, pluck, range, sharing, tablesHolding } from "./support.js";

const urlsOf = async (api, { id }) => pluck((await api.getDelivery({ id })).attempts, "url");

sharing("an attempt's URL", {}, (test) => {
  test("stays what it was when the endpoint moves", async (site) => {
    const hook = await site.hook(inTurn(500), { policy: { retry_delays: [duration(HOUR)] } });
    const [a, b, c] = ["", "?b", "?c"].map((query) => hook.endpoint.url + query);
    const id = await site.emit();
    await hook.attempted(1);
    await hook.update({ description: "only a note" });
    await hook.update({ url: b });
    const [delivery] = await hook.settled(1);
    await hook.update({ url: c });

    assert.deepEqual(await urlsOf(site.api, delivery), [a, b]);
    const [{ url, attempt_url }] = (await site.api.explainEvent({ id })).verdicts;
    assert.deepEqual([url, attempt_url], [c, b]);
    assert.match((await site.run(["events", "explain", id])).stdout, /\?b +DELIVERED/i);
  });

  test("is right while the URL changes under a stream of leases", async (site) => {
    const hook = await site.hook();
    const emitting = (async () => {
      for (const n of range(300)) await site.emit({ payload: `${n}` });
    })();
    for (const n of range(90)) await hook.update({ url: `${hook.endpoint.url}?${n}` });
    await emitting;
    await hook.settled(300);
    for (const { json, path } of hook.requests) {
      const [url] = await urlsOf(site.api, { id: json.delivery_id });
      assert.equal(url, new URL(path, hook.endpoint.url).href);
    }
  });

  test("is kept from a tenant if the endpoint was internal then", async (site) => {
    const hook = await site.hook(200, { tenant: "acme", internal: true });
    await site.emit({ tenant: "acme" });
    const [delivery] = await hook.settled(1);
    await hook.update({ url: `${hook.endpoint.url}?public`, internal: false });
    assert.deepEqual(await urlsOf(site.api, delivery), [hook.endpoint.url]);
    assert.deepEqual(await urlsOf(await site.clientWith(["READ"], "acme"), delivery), [""]);
  });
});

test("an endpoint keeps 100 former URLs, and none once it is deleted", async (t) => {
  const site = await alone(t);
  const hook = await site.hook();
  await site.emit();
  const [delivery] = await hook.settled(1);
  assert.deepEqual(await countStored(site, "formerUrls"), [0]);
  for (const n of range(101)) await hook.update({ url: `${hook.endpoint.url}?token=${n}` });
  assert.deepEqual(await countStored(site, "formerUrls"), [100]);
  assert.deepEqual(await urlsOf(site.api, delivery), [""]);
  await site.api.deleteEndpoint(hook);
  assert.deepEqual(await tablesHolding(site, "?token="), []);
});
