// A type that the catalogue does not mark for customers reaches none of them, by any route.

import assert from "node:assert/strict";

import { duration, gate, startReceiver } from "../harness/index.js";
import { pruneEvent } from "../harness/storage/index.js";
import { allOf, EVER, finish, ONCE, relayed, verdictOn } from "./history-support.js";
import {
  change,
  HIDDEN,
  nothingIfRefused,
  openPortal,
  show,
  SHOWN,
  tenant,
} from "./portal-support.js";
import { HOUR, inTurn, pluck, refused, sharing, statusOf } from "./support.js";

const typesAt = ({ requests }) => requests.map(({ json }) => json.type);

sharing("types that are not for customers", {}, (test) => {
  test("reach no endpoint that a portal made, whatever it subscribes to", async (site) => {
    const portal = await openPortal(site);
    const hook = await portal.hook(200, { tenant, types: ["*", "signin.*", "postern.*"] });
    assert.equal(hook.endpoint.customer_types_only, true);
    await change(portal, hook, { customer_types_only: false }).catch(() => {});
    await change(portal, hook, { types: ["*", HIDDEN.type] }).catch(() => {});
    const hidden = [await site.emit(HIDDEN), await site.emit({ tenant, type: "uncatalogued" })];
    await relayed(site);
    await site.emit(SHOWN);

    assert.equal((await hook.received(1))[0].json.sequence, 1);
    for (const id of hidden) await verdictOn({ site, id: hook.id }, id, "TYPE_HIDDEN");
    const backfill = { endpoint_id: hook.id, since: EVER };
    assert.deepEqual(await finish(site.api.backfillEndpoint, backfill), {});
    await portal.api.sendTestEvent({ endpoint_id: hook.id });
    await hook.settled(2);
    assert.deepEqual(typesAt(hook), [SHOWN.type, "postern.endpoint.test"]);
  });

  test("are in nothing that a portal can read", async (site) => {
    const portal = await openPortal(site);
    const echo = ({ body }) => ({ status: 500, body });
    const hook = await site.hook(echo, { tenant, policy: ONCE });
    const [hidden, shown] = [await site.emit(HIDDEN), await site.emit(SHOWN)];
    const deliveries = await hook.settled(2);
    const [secret, open] = [hidden, shown].map((id) => deliveries.find((it) => it.event_id === id));
    const { api } = portal;

    await refused(api.getEvent({ id: hidden }), "NOT_FOUND");
    await refused(api.explainEvent({ id: hidden }), "NOT_FOUND");
    await refused(api.getDelivery({ id: secret.id }), "NOT_FOUND");
    for (const scope of [{}, { tenant }, { endpoint_id: hook.id }]) {
      assert.deepEqual(pluck(await allOf(api.listEvents, scope), "id"), [shown]);
      for (const states of [[], ["EXHAUSTED"]]) {
        assert.deepEqual(await allOf(api.listDeliveries, { ...scope, states }), [open]);
      }
      for (const list of [api.listEvents, api.listDeliveries]) {
        assert.deepEqual(await allOf(list, { ...scope, type: "signin.*" }), []);
      }
    }
    assert.deepEqual(
      await allOf(api.listDeliveries, { event_id: hidden }).catch(nothingIfRefused),
      [],
    );
    assert.deepEqual((await api.listTypes({ name: HIDDEN.type })).types, []);
    assert.deepEqual(pluck((await api.listTypes()).types, "name"), [SHOWN.type]);

    // Its event is gone, so nothing says that it was for customers. Its response still has the code.
    await pruneEvent(site, hidden);
    await refused(api.getDelivery({ id: secret.id }), "NOT_FOUND");
    assert.deepEqual(await allOf(api.listDeliveries, { endpoint_id: hook.id }), [open]);
  });

  test("are hidden while they wait, too", async (site) => {
    const { api } = await openPortal(site);
    const hook = await site.hook(200, { tenant });
    await hook.pause();
    await site.emit(HIDDEN);
    await site.emit({ ...HIDDEN, deliver_at: new Date(Date.now() + HOUR) });
    await hook.written(1);
    assert.deepEqual(await allOf(api.listEvents, { states: ["SCHEDULED"] }), []);
    for (const endpoint_id of ["", hook.id]) {
      assert.deepEqual(await allOf(api.listDeliveries, { endpoint_id, states: ["PENDING"] }), []);
    }
  });

  test("cannot be retried, replayed or counted by a portal", async (site) => {
    const { api } = await openPortal(site);
    const hook = await site.hook(500, { tenant, policy: ONCE });
    await site.emitMany(2, (n) => [HIDDEN, SHOWN][n]);
    const [{ id }] = await hook.settled(2);
    await hook.pause();

    await refused(api.retryDelivery({ id }), "NOT_FOUND");
    for (const request of [{ dry_run: true }, { endpoint_id: hook.id }]) {
      assert.deepEqual(await finish(api.replayDeliveries, request), { replayed: 1, blocked: 1 });
    }
    assert.deepEqual(pluck(await hook.deliveries(), "state"), ["EXHAUSTED", "PENDING"]);
  });

  test("do not follow an endpoint to a portal's URL, from any state of the queue", async (site) => {
    const portal = await openPortal(site);
    const answer = gate();
    const policy = { retry_delays: [duration(HOUR)], max_in_flight: 1, breaker_threshold: 0 };
    const hook = await site.hook(inTurn(200, 500, answer), { tenant, policy, ordered: true });
    // One is delivered, one backs off, one is in flight, one is ready and one is behind it.
    for (const count of [1, 2, 3]) {
      await site.emit(HIDDEN);
      await hook.received(count);
    }
    await site.emitMany(3, (n) => ({ ...(n < 2 ? HIDDEN : SHOWN), ordering_key: "k" }));
    await hook.written(6);

    const own = await startReceiver(site.t);
    assert.equal((await change(portal, hook, { url: own.url })).customer_types_only, true);
    answer.open(500);
    await own.received(1);
    const everything = { endpoint_id: hook.id, states: ["DELIVERED", "FAILED", "EXHAUSTED"] };
    await finish(site.api.replayDeliveries, { ...everything, type: HIDDEN.type });

    const deliveries = await hook.settled(6);
    assert.deepEqual(typesAt(own), [SHOWN.type]);
    assert.deepEqual(
      pluck(deliveries.slice(1, 5), "exhausted_reason"),
      Array(4).fill("TYPE_HIDDEN"),
    );
    assert.equal((await site.api.getDeliveryBacklog({ endpoint_id: hook.id })).total, 0);
  });

  test("stop going to the host's endpoint once a portal changes what it sends", async (site) => {
    const portal = await openPortal(site);
    for (const [fields, confined] of [
      [{ description: "ours" }, false],
      [{ types: ["*"] }, true],
      [{ headers: { "x-forward-to": "me" } }, true],
      [{ filters: [{ pointer: "/code", equals: '"418093"' }] }, true],
    ]) {
      const hook = await site.hook(200, { tenant, types: ["invoice.*"] });
      await change(portal, hook, fields);
      const { customer_types_only } = await site.api.getEndpoint(hook);
      assert.equal(customer_types_only, confined, Object.keys(fields)[0]);
    }
  });

  test("include a type from the moment that the catalogue stops marking it", async (site) => {
    const portal = await openPortal(site);
    const hook = await portal.hook(200, { tenant });
    await hook.pause();
    const id = await site.emit(SHOWN);
    await hook.written(1);
    await show(site, SHOWN.type, false);
    assert.equal(await statusOf(portal.api.getEvent({ id })), "NOT_FOUND");
    await hook.resume();
    await verdictOn({ site, id: hook.id }, id, "TYPE_HIDDEN");
    await site.roundTrip();
    assert.deepEqual(typesAt(hook), []);

    await show(site, SHOWN.type);
    assert.deepEqual(await finish(portal.api.replayDeliveries), { replayed: 1 });
    await hook.received(1);
  });
});
