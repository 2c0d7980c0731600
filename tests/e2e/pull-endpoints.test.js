import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";

import { duration, millis, test, until } from "../harness/index.js";
import { expireDeliveries, TABLE_OF } from "../harness/storage/index.js";
import { EVER, finish } from "./history-support.js";
import { inbox, leasesOf, numberOf } from "./pull-support.js";
import {
  alone,
  ascending,
  HOUR,
  invalid,
  pluck,
  range,
  refused,
  sharing,
  tablesHolding,
} from "./support.js";

const SOON = duration(20);

sharing("pull endpoints", {}, (test) => {
  test("a failure is retried by the endpoint's policy, and its error is kept as text", async (site) => {
    const box = await inbox(site, { policy: { retry_delays: [SOON, SOON, duration(HOUR)] } });
    await site.emit();
    for (const error of ["o'brien \\ $1", `x${"é".repeat(400)}`, "a\0b"]) {
      const { lost } = await site.api.fail({ ...leasesOf(await box.take(1)), error });
      assert.deepEqual(lost, []);
    }

    const [{ state, attempts, next_attempt_at }] = await box.deliveries();
    assert.equal(state, "FAILED");
    assert.ok(millis(next_attempt_at) > Date.now() + HOUR / 2);
    assert.equal(attempts[0].error, "o'brien \\ $1");
    assert.match(attempts[1].error, /^xé{200,249}[^é]{0,3}$/);
    assert.match(attempts[2].error, /^a.*b$/s);
    assert.deepEqual(await box.claim(), []);
  });

  test("a permanent failure exhausts at once, and replay, backfill and tests all reach a listener", async (site) => {
    const earlier = await site.emit();
    await until(async () => (await site.api.getEvent({ id: earlier })).state === "RELAYED");
    const box = await inbox(site);
    await site.emit();
    const [first] = await box.take(1);
    await site.api.fail({ ...leasesOf([first]), error: "never", permanent: true });
    assert.equal((await box.deliveries())[0].exhausted_reason, "REJECTED");

    const target = { endpoint_id: box.id };
    assert.deepEqual(await finish(site.api.replayDeliveries, target), { replayed: 1 });
    const [again] = await box.take(1);
    assert.deepEqual([again.delivery_id, again.sequence], [first.delivery_id, 1]);
    await finish(site.api.backfillEndpoint, { ...target, since: EVER });
    assert.equal((await box.take(1))[0].event_id, earlier);
    await site.api.sendTestEvent(target);
    assert.equal((await box.take(1))[0].type, "postern.endpoint.test");
  });

  test("a failing listener opens no breaker, and delays neither its other work nor another", async (site) => {
    const policy = { retry_delays: [duration(HOUR)] };
    const [failing, stuck, well] = await Promise.all(range(3).map(() => inbox(site, { policy })));
    const hook = await site.hook();
    await site.emitMany(20);
    await stuck.take(20);
    for (const n of range(20)) {
      await site.api.fail({ ...leasesOf(await failing.take(1)), error: `failure ${n}` });
    }
    assert.equal((await failing.health()).circuit_opened_at, null);
    assert.deepEqual(ascending((await well.take(20)).map(numberOf)), range(20));
    await hook.received(20);
  });

  test("an ordered endpoint hands out one key's events one at a time, in order", async (site) => {
    const box = await inbox(site, { ordered: true });
    await site.emitMany(4, (n) => ({ ordering_key: n % 2 ? "odd" : "even" }));
    await box.written(4);
    const [zero, one, ...rest] = await box.claim();
    assert.deepEqual([zero, one, ...rest].map(numberOf), [0, 1]);

    await box.ack([one]);
    assert.deepEqual((await box.claim()).map(numberOf), [3]);
    await site.api.fail({ ...leasesOf([zero]), error: "again" });
    const retried = await box.take(1);
    assert.deepEqual([retried.map(numberOf), await box.claim()], [[0], []]);
    await site.api.fail({ ...leasesOf(retried), error: "never", permanent: true });
    assert.deepEqual((await box.claim()).map(numberOf), [2]);
  });

  test("a pause, a hold and max_in_flight keep deliveries from listeners", async (site) => {
    const tenant = "acme";
    const box = await inbox(site, { tenant, policy: { max_in_flight: 3 } });
    await box.pause();
    await site.emitMany(5, { tenant });
    await box.written(5);
    assert.deepEqual(await box.claim(), []);
    await site.api.createHold({ tenant });
    await box.resume();
    assert.deepEqual(await box.claim(), []);
    await site.api.releaseHold({ tenant });

    const held = await box.claim();
    assert.deepEqual([held.length, await box.claim()], [3, []]);
    const { in_flight, total } = await site.api.getDeliveryBacklog({ endpoint_id: box.id });
    assert.deepEqual([in_flight, total], [3, 5]);
    await box.ack(held);
    assert.equal((await box.claim()).length, 2);
  });

  test("a claim gives 10 by default, and 1,000 at most", async (site) => {
    const box = await inbox(site);
    await site.emitMany(1020);
    await until(async () => (await site.api.getDeliveryBacklog()).total === 1020);
    assert.equal((await box.claim()).length, 10);
    assert.equal((await box.claim({ limit: 2 ** 31 - 1 })).length, 1000);
  });

  test("an event that expires while no listener claims is exhausted", async (site) => {
    const box = await inbox(site);
    await site.emit({ expires_at: new Date(Date.now() + 300) });
    assert.equal((await box.settled(1))[0].exhausted_reason, "EVENT_EXPIRED");
    assert.deepEqual(await box.claim(), []);
  });

  test("a code reaches the listener, stays out of its errors, and is blanked after the ack", async (site) => {
    const box = await inbox(site);
    const code = randomUUID();
    await site.emit({ payload: `{"code":"${code}"}`, redact: ["/code"] });
    await site.api.fail({ ...leasesOf(await box.take(1)), error: `cannot send ${code}` });
    const held = await box.take(1);
    assert.equal(JSON.parse(held[0].payload).code, code);
    assert.deepEqual(await tablesHolding(site.postern, code), [TABLE_OF.events]);

    await box.ack(held);
    assert.deepEqual(await tablesHolding(site.postern, code), []);
    for (const { log } of site.postern.services) assert.ok(!log.includes(code));
  });

  test("deleting an endpoint settles what its listeners hold and what they do not", async (site) => {
    const box = await inbox(site);
    await site.emitMany(3);
    await box.written(3);
    const [late] = await box.take(2);
    await site.api.deleteEndpoint({ id: box.id });
    await refused(box.claim(), "NOT_FOUND");
    await box.ack([late]).catch(({ status }) => assert.equal(status, "NOT_FOUND"));
    await box.age("1 hour");
    const reasons = pluck(await box.settled(3), "exhausted_reason");
    assert.deepEqual(reasons.slice(1), ["ENDPOINT_DELETED", "ENDPOINT_DELETED"]);
  });

  test("a listener cannot take an HTTP endpoint's deliveries", async (site) => {
    const hook = await site.hook();
    await assert.rejects(site.api.claim({ endpoint_id: hook.id }), {
      status: /^(FAILED_PRECONDITION|INVALID_ARGUMENT)$/,
      details: /pull/,
    });
  });

  test("a bad request is refused by field, and settles nothing", async (site) => {
    const box = await inbox(site);
    await site.emit();
    await box.written(1);
    await invalid(box.claim({ endpoint_id: "nonsense" }), /^endpoint_id: /);
    await invalid(box.claim({ limit: -1 }), /^limit: /);
    await invalid(box.claim({ wait: duration(-1000) }), /^wait: /);
    const [{ lease }] = await box.take(1);
    for (const lease_length of [99, HOUR + 1, -1000].map(duration)) {
      await invalid(box.claim({ lease_length }), /^lease_length: /);
      await invalid(site.api.extend({ leases: [lease], lease_length }), /^lease_length: /);
    }
    for (const method of ["ack", "fail", "release", "extend"]) {
      for (const leases of [[], [lease, "nonsense"], [""], Array(1001).fill(lease)]) {
        await invalid(site.api[method]({ leases, error: "no" }), /^leases/);
      }
    }
    assert.deepEqual(await box.ack([{ lease }]), []);
  });

  test("it has nothing of HTTP, and keeps its kind", async (site) => {
    const { url } = (await site.hook()).receiver;
    const box = await inbox(site);
    assert.deepEqual([box.endpoint.kind, box.endpoint.url, box.secret], ["PULL", "", ""]);
    for (const fields of [
      { url },
      { headers: { a: "b" } },
      { wire_profile: { bare_payload: true } },
    ]) {
      const field = new RegExp(Object.keys(fields)[0]);
      await invalid(inbox(site, fields), field);
      await invalid(box.update(fields), field);
    }
    await invalid(inbox(site, { kind: 99 }), /kind: /);
    await invalid(box.update({ kind: "HTTP" }), /kind/);
    await assert.rejects(site.api.rotateEndpointSecret({ id: box.id }), { details: /pull/ });
  });

  test("a tenant's key can neither make one nor change one", async (site) => {
    const tenant = "acme";
    const api = await site.clientWith(["MANAGE_ENDPOINTS", "READ", "CONSUME"], tenant);
    const { id, endpoint } = await inbox(site, { tenant });
    for (const call of [
      () => site.postern.endpoint({}, { kind: "PULL", tenant }, api),
      () =>
        api.updateEndpoint({ endpoint: { id, types: ["a"] }, update_mask: { paths: ["types"] } }),
      () => api.pauseEndpoint({ id }),
      () => api.disableEndpoint({ id }),
      () => api.deleteEndpoint({ id }),
    ]) {
      await refused(call(), "PERMISSION_DENIED");
    }
    assert.deepEqual(await site.api.getEndpoint({ id }), endpoint);
  });

  test("the command line makes one", async (site) => {
    const line = "endpoints create --kind pull --types a.* --all-tenants --json";
    const { id, kind } = JSON.parse((await site.run(line.split(" "))).stdout);
    assert.equal(kind, "PULL");
    const event = await site.emit({ type: "a.b" });
    const { deliveries } = await site.api.claim({ endpoint_id: id, wait: duration(30_000) });
    assert.deepEqual(pluck(deliveries, "event_id"), [event]);
  });
});

test("an expired event is never handed out, though no sweeper has exhausted it", async (t) => {
  const site = await alone(t, { replicas: { sweeper: 0 } });
  const box = await inbox(site);
  await site.emit({ expires_at: new Date(Date.now() + HOUR) });
  const fresh = await site.emit();
  await box.written(2);
  await expireDeliveries(site);

  assert.deepEqual(pluck(await box.take(1), "event_id"), [fresh]);
  assert.deepEqual(await box.claim(), []);
  assert.equal((await box.settled(1))[0].exhausted_reason, "EVENT_EXPIRED");
});
