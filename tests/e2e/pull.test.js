import assert from "node:assert/strict";

import { duration, millis, test, until } from "../harness/index.js";
import { verdictOn } from "./history-support.js";
import { inbox, leasesOf, numberOf } from "./pull-support.js";
import {
  alone,
  ascending,
  assertBetween,
  HOUR,
  MINUTE,
  pluck,
  range,
  sharing,
  statusOf,
  TWO_OF_EACH,
} from "./support.js";

const BRIEF = { lease_length: duration(100) };
const SETTLERS = ["ack", "fail", "release", "extend"];

sharing("a listener's leases", { replicas: TWO_OF_EACH }, (test) => {
  test("a listener gets the event as it was emitted, and an ack settles it", async (site) => {
    const box = await inbox(site, { tenant: "acme" });
    const event = {
      type: "role.granted",
      payload: '{"z":1,\r\n "é":1.10, "n":9007199254740993, "nul":"\\u0000"}',
      tenant: "acme",
      idempotency_key: "once",
      traceparent: "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01",
    };
    const event_id = await site.emit(event);
    const [written] = await box.written(1);
    await site.roundTrip();
    assert.equal((await box.deliveries())[0].state, "PENDING", "no sender touches it");

    const [{ lease, ...claimed }] = await box.take(1);
    const { created_at } = await site.api.getEvent({ id: event_id });
    const ids = { event_id, delivery_id: written.id, sequence: 1, attempt: 1 };
    assert.deepEqual(claimed, { ...event, ...ids, created_at });
    await verdictOn(box, event_id, "IN_FLIGHT");

    assert.deepEqual(await box.ack([{ lease }]), []);
    const [{ state, attempt_count }] = await box.deliveries();
    assert.deepEqual([state, attempt_count], ["DELIVERED", 1]);
    assert.deepEqual(await box.ack([{ lease }]), [lease]);
    assert.deepEqual(await box.claim(), []);
  });

  test("listeners on two dispatchers never hold one delivery", async (site) => {
    const box = await inbox(site);
    const claimed = [];
    const listen = async (limit) => {
      while (claimed.length < 2000) {
        const batch = await box.claim({ limit, wait: duration(200) });
        assert.ok(batch.length <= limit);
        assert.deepEqual(pluck(batch, "sequence"), ascending(pluck(batch, "sequence")));
        claimed.push(...batch);
        if (batch.length > 0) assert.deepEqual(await box.ack(batch), []);
      }
    };
    await Promise.all([site.emitMany(2000), ...[1, 7, 7, 50, 50, 200].map(listen)]);

    assert.deepEqual(ascending(claimed.map(numberOf)), range(2000));
    assert.deepEqual(ascending(pluck(claimed, "sequence")), range(2000, 1));
    assert.equal((await site.api.getDeliveryBacklog({ endpoint_id: box.id })).total, 0);
  });

  test("what a dead listener held is offered again, and its lease is then worthless", async (site) => {
    const box = await inbox(site);
    await site.emit();
    const [dead] = await box.take(1, BRIEF);
    const [heir] = await box.take(1);
    assert.deepEqual([heir.delivery_id, heir.sequence, heir.attempt], [dead.delivery_id, 1, 2]);

    for (const method of SETTLERS) {
      const { lost } = await site.api[method]({ ...leasesOf([dead]), permanent: true });
      assert.deepEqual(lost, [dead.lease], method);
    }
    assert.equal((await box.health()).consecutive_failures, 0);
    assert.deepEqual(await box.ack([dead, heir]), [dead.lease]);
    assert.equal((await box.deliveries())[0].state, "DELIVERED");
  });

  test("a delivery that keeps killing its listener is exhausted, and takes no other with it", async (site) => {
    const box = await inbox(site, { policy: { max_attempts: 2 } });
    await site.emitMany(6);
    await box.written(6);
    await until(async () => {
      const batch = await box.claim({ wait: duration(100) });
      if (batch.map(numberOf).includes(3)) await box.age("1 hour");
      else if (batch.length > 0) await box.ack(batch);
      return (await box.deliveries()).every(({ settled_at }) => settled_at);
    }, "every delivery to settle");

    const deliveries = await box.deliveries();
    const [killer] = deliveries.splice(3, 1);
    assert.deepEqual([killer.exhausted_reason, killer.attempt_count], ["OUT_OF_ATTEMPTS", 2]);
    assert.deepEqual(pluck(deliveries, "state"), Array(5).fill("DELIVERED"));
  });

  test("a released delivery is ready at once, and is charged nothing", async (site) => {
    const box = await inbox(site, { policy: { max_attempts: 1 } });
    await site.emit();
    await box.written(1);
    const leases = new Set();
    for (const round of range(3)) {
      const held = await box.claim();
      assert.deepEqual(pluck(held, "attempt"), [1], `round ${round}`);
      leases.add(held[0].lease);
      assert.deepEqual((await site.api.release(leasesOf(held))).lost, []);
    }
    assert.equal(leases.size, 3);
    assert.equal((await box.deliveries())[0].attempt_count, 0);
  });

  test("an extended lease outlasts the one that was claimed with it", async (site) => {
    const box = await inbox(site);
    await site.emitMany(2);
    const [kept, dropped] = await box.take(2, { lease_length: duration(10 * MINUTE) });
    const before = Date.now();
    const extended = await site.api.extend({ ...leasesOf([kept]), lease_length: duration(HOUR) });
    assertBetween(millis(extended.lease_ends_at) - HOUR, before - 1, Date.now() + 1);

    await box.age("30 minutes");
    assert.equal((await box.take(1))[0].delivery_id, dropped.delivery_id);
    assert.deepEqual(await box.ack([kept, dropped]), [dropped.lease]);
  });

  test("a lease that is named twice is settled once", async (site) => {
    const box = await inbox(site, { policy: { retry_delays: [duration(HOUR)] } });
    await site.emitMany(2);
    const [acked, failed] = await box.take(2);
    await box.ack([acked, acked]);
    await site.api.fail({ ...leasesOf([failed, failed]), error: "no" });

    assert.deepEqual(pluck(await box.deliveries(), "attempt_count"), [1, 1]);
    const { in_flight, total } = await site.api.getDeliveryBacklog({ endpoint_id: box.id });
    assert.deepEqual([in_flight, total], [0, 1]);
  });

  test("a long poll ends with what is emitted meanwhile, and many of them hold nobody up", async (site) => {
    const [busy, idle] = [await inbox(site, { types: ["a"] }), await inbox(site, { types: ["b"] })];
    assert.deepEqual(await busy.claim({ wait: duration(50) }), []);
    let ended = 0;
    const poll = (box) => box.claim({ limit: 1, wait: duration(HOUR) }).finally(() => ended++);
    const [waiting, crowd] = [poll(busy), range(40).map(() => poll(idle))];
    await site.roundTrip();
    const id = await site.emit({ type: "a" });
    assert.deepEqual(pluck(await waiting, "event_id"), [id]);
    assert.equal(ended, 1);

    await site.emitMany(40, { type: "b" });
    assert.deepEqual(ascending((await Promise.all(crowd)).flat().map(numberOf)), range(40));
  });

  test("a long poll that its caller gave up on claims nothing", async (site) => {
    const box = await inbox(site);
    const poll = box.claim({ wait: duration(30_000) }, { deadline: Date.now() + 300 });
    // The dispatcher may end its wait just ahead of the deadline.
    assert.match(await statusOf(poll), /^(DEADLINE_EXCEEDED|OK)$/);
    await site.roundTrip();
    await site.emit();
    await box.written(1);
    await site.roundTrip();
    assert.deepEqual(pluck(await box.claim(), "attempt"), [1]);
  });

  test("the largest payloads come in responses that a default client accepts", async (site) => {
    const box = await inbox(site);
    const payload = `"${"x".repeat(2 ** 20 - 2)}"`;
    await site.emitMany(6, { payload });
    await box.written(6);
    for (const delivery of await box.take(6, { limit: 5000 })) {
      assert.ok(delivery.payload === payload && delivery.attempt === 1);
    }
  });
});

test("a dispatcher that is told to stop ends its long polls, and leases outlive it", async (t) => {
  const site = await alone(t, { settings: { shutdown_grace: "10m" }, replicas: { sender: 0 } });
  const [dispatcher] = site.postern.replicas.dispatcher;
  const box = await inbox(site);
  await site.emit();
  const held = await box.take(1);
  const waitEnds = Date.now() + 30_000;
  const poll = box.claim({ wait: duration(30_000) }).catch(({ status }) => {
    assert.match(status, /^(UNAVAILABLE|CANCELLED)$/);
    return [];
  });
  await box.claim();

  assert.equal((await dispatcher.stop()).code, 0);
  assert.deepEqual(await poll, []);
  assert.ok(Date.now() < waitEnds, "the poll ended only because its wait ran out");
  await dispatcher.start();
  assert.deepEqual(await box.ack(held), []);
});
