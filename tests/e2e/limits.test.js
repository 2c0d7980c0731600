import assert from "node:assert/strict";

import { connect, duration, gate, HANG, test, until } from "../harness/index.js";
import { countInFlight, countOwed } from "../harness/storage/index.js";
import { alone, HOUR, pluck, range, sharing, TWO_OF_EACH } from "./support.js";

// Takes the place of a sender, in a deployment that has none.
async function byHand(t, settings) {
  const site = await alone(t, { replicas: { sender: 0 }, settings });
  const client = connect(t, site.postern.target("dispatcher"), site.postern.settings.sender_token);
  const lease = async (request) =>
    (await client.lease({ max_requests: 100, max_bytes: 8 << 20, ...request })).requests;
  const leaseOne = () => until(async () => (await lease({ wait_ms: 1000 }))[0]);
  const report = ({ lease }, outcome) => client.report({ outcomes: [{ lease, ...outcome }] });
  return { site, lease, leaseOne, report };
}

const answered = (status_code) => ({ kind: "ANSWERED", status_code });

sharing("limits across replicas", { replicas: TWO_OF_EACH }, (test) => {
  test("an endpoint starts with four requests, and earns more up to max_in_flight", async (site) => {
    const answer = gate();
    const hook = await site.hook(({ number }) => (number <= 100 ? answer : HANG), {
      policy: { max_in_flight: 8 },
    });
    await site.emitMany(200);
    await hook.received(4);
    await site.roundTrip();
    assert.equal(hook.requests.length, 4);

    answer.open(200);
    await hook.received(108);
    await site.roundTrip();
    assert.deepEqual([hook.requests.length, hook.receiver.peak], [108, 8]);
  });

  test("an endpoint keeps its rate_limit", async (site) => {
    const [rate_limit, count] = [20, 70];
    const hook = await site.hook(200, { policy: { rate_limit } });
    const start = Date.now();
    await site.emitMany(count);
    for (const [i, { at }] of (await hook.received(count)).entries()) {
      // At most one second's worth may come as a burst.
      assert.ok(
        i <= rate_limit * (1 + (at - start) / 1000),
        `request ${i} came at ${at - start} ms`,
      );
    }
  });

  test("a new rate_limit applies to deliveries that are waiting on the old one", async (site) => {
    const hook = await site.hook(200, { policy: { rate_limit: 0.001 } });
    await site.emitMany(5);
    await hook.received(1);
    await site.roundTrip();
    assert.equal(hook.requests.length, 1);
    await hook.update({}, ["policy.rate_limit"]);
    await hook.received(5);
  });
});

test("a hanging endpoint's backlog does not hold up a healthy endpoint of the same tenant", async (t) => {
  const settings = { sender_max_requests: 16, request_timeout: "10m", stranded_after: "11m" };
  const site = await alone(t, { settings });
  const hanging = await site.hook(HANG, { tenant: "acme", types: ["flood"] });
  const healthy = await site.hook(200, { tenant: "acme", types: ["calm"] });
  await site.emitMany(5000, { tenant: "acme", type: "flood" });
  await hanging.received(4);
  await site.emitMany(50, { tenant: "acme", type: "calm" });
  await healthy.settled(50);
  assert.equal(hanging.requests.length, 4);
});

test("a sender holds over a thousand requests at once, and no more than its limit", async (t) => {
  const settings = { sender_max_requests: 1100, request_timeout: "10m", stranded_after: "11m" };
  const site = await alone(t, { settings });
  const answer = gate();
  const hook = await site.hook(answer);
  await Promise.all(range(299).map(() => site.postern.endpoint(hook.receiver)));
  await site.emitMany(4);
  await hook.received(1100);
  await until(async () => (await countOwed(site)).deliveries === 1200);
  assert.equal((await countInFlight(site)).requests, 1100);
  answer.open(200);
  await site.postern.drained();
  assert.deepEqual([hook.requests.length, hook.receiver.peak], [1200, 1100]);
});

test("leases are shared among tenants, and then among their endpoints", async (t) => {
  const { site, lease } = await byHand(t);
  const hooks = [];
  for (const tenant of [...Array(20).fill("big"), "small"])
    hooks.push(await site.hook(200, { tenant }));
  for (const tenant of ["big", "small"]) await site.emitMany(50, { tenant });
  for (const hook of hooks) await hook.written(50);

  // Each endpoint can take four requests, so the big tenant could fill this lease alone.
  const urls = pluck(await lease({ max_requests: 44 }), "url");
  const big = urls.filter((url) => url !== hooks[20].receiver.url);
  assert.deepEqual([urls.length, big.length, new Set(big).size], [44, 40, 20]);
});

test("leases of one request at a time still reach every tenant", async (t) => {
  const { site, lease, report } = await byHand(t);
  const hooks = await Promise.all(range(3).map((i) => site.hook(200, { tenant: `t${i}` })));
  await site.emitMany(150, (n) => ({ tenant: `t${n % 3}` }));
  for (const hook of hooks) await hook.written(50);

  const served = new Set();
  for (let i = 0; i < 30; i++) {
    const [request] = await lease({ max_requests: 1 });
    served.add(request.url);
    await report(request, answered(200));
  }
  assert.equal(served.size, 3);
});

test("a lease keeps to the bytes that the sender asked for", async (t) => {
  const { site, lease } = await byHand(t);
  const hook = await site.hook();
  await site.emitMany(4, { payload: `"${"x".repeat(100_000)}"` });
  await hook.written(4);
  assert.equal((await lease({ max_bytes: 50_000 })).length, 0);
  assert.equal((await lease({ max_bytes: 250_000 })).length, 2);
});

test("a report after the lease has passed on changes nothing, and nor does a repeat", async (t) => {
  const { site, leaseOne, report } = await byHand(t, {
    stranded_after: "300ms",
    request_timeout: "200ms",
  });
  const hook = await site.hook();
  await site.emit();
  const stale = await leaseOne();
  await hook.attempted(1);
  for (const role of ["sweeper", "dispatcher"]) {
    await site.postern.replicas[role][0].restart({ stranded_after: "1h" });
  }
  const current = await leaseOne();
  assert.deepEqual([current.delivery_id, current.body], [stale.delivery_id, stale.body]);

  const snapshot = async () => [await hook.deliveries(), await hook.health()];
  const before = await snapshot();
  for (const status of [200, 410]) await report(stale, answered(status));
  assert.deepEqual(await snapshot(), before);

  await report(current, answered(200));
  const settled = await snapshot();
  assert.deepEqual([settled[0][0].state, settled[0][0].attempt_count], ["DELIVERED", 2]);
  await report(current, answered(500));
  assert.deepEqual(await snapshot(), settled);
});

test("expired leases use up a delivery's attempts, and never open the breaker", async (t) => {
  const { site, leaseOne } = await byHand(t, { stranded_after: "100ms", request_timeout: "50ms" });
  const hook = await site.hook(200, { policy: { max_attempts: 2, breaker_threshold: 1 } });
  await site.emit();
  await leaseOne();
  await leaseOne();
  assert.equal((await hook.settled(1))[0].exhausted_reason, "OUT_OF_ATTEMPTS");
  assert.equal((await hook.health()).consecutive_failures, 0);
});

test("no report's bytes can make the write of an outcome fail", async (t) => {
  const { site, leaseOne, report } = await byHand(t);
  const hook = await site.hook(200, { policy: { retry_delays: [duration(HOUR)] } });
  await site.emit();
  const bytes = Buffer.from("a\0b\xff\xfe\x1b[2J", "latin1");
  await report(await leaseOne(), {
    kind: "UNANSWERED",
    error: bytes,
    response: bytes,
    retry_after: bytes,
  });
  assert.match((await hook.attempted(1))[0].attempts[0].error, /^a.*b/);
  assert.match((await hook.health()).last_error, /^a.*b/);
});
