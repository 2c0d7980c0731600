import assert from "node:assert/strict";

import { duration, gate, timestamp, until } from "../harness/index.js";
import { markBlanked, pruneEvent } from "../harness/storage/index.js";
import { asTenant, cli, cliError, finish, ONCE, PATIENT, racing } from "./history-support.js";
import {
  inTurn,
  invalid,
  numbers,
  pluck,
  range,
  refused,
  sharing,
  TWO_OF_EACH,
  verify,
} from "./support.js";

const unfit = (call, details) => refused(call, "FAILED_PRECONDITION", details);

// Deliveries that are exhausted without a request having been made.
async function exhaust(hook, count, fields) {
  await hook.pause();
  const ids = await hook.site.emitMany(count, fields);
  await hook.written(count);
  await finish(hook.site.api.discardUnsent, { endpoint_id: hook.id, confirm: true });
  return ids;
}

sharing("retry and replay", { replicas: TWO_OF_EACH }, (test) => {
  test("a retry keeps the id, sequence, bytes and every earlier attempt", async (site) => {
    const hook = await site.hook(inTurn(500, { status: 201, body: "first" }, 503));
    await site.emit({ payload: '{"z":1, "a":1.10}' });
    const [before] = await hook.settled(1);
    await hook.update({ wire_profile: { bare_payload: true, event_id_as_id: true } });

    const queued = await site.api.retryDelivery({ id: before.id });
    assert.deepEqual([queued.state, queued.attempts], ["PENDING", before.attempts]);
    const [after] = await hook.settled(1);
    assert.deepEqual([after.id, after.sequence, after.state], [before.id, 1, "DELIVERED"]);
    assert.deepEqual(pluck(after.attempts, "status_code"), [500, 201, 503, 200]);
    assert.deepEqual(after.attempts.slice(0, 2), before.attempts);
    for (const request of hook.requests) {
      verify(hook.secret, request);
      assert.deepEqual(
        [request.text, request.headers["webhook-id"]],
        [hook.requests[0].text, before.id],
      );
    }
  });

  test("a retry has the whole schedule again, from its first delay", async (site) => {
    const policy = { retry_delays: [duration(20), duration(20)], breaker_threshold: 0 };
    const hook = await site.hook(500, { policy });
    await site.emit();
    const [{ id }] = await hook.settled(1);
    await hook.update({ policy: { ...policy, retry_delays: [duration(20), duration(36e5)] } });
    await cli(site, `deliveries retry ${id}`);
    const [waiting] = await hook.attempted(1, 5);
    assert.equal(waiting.state, "FAILED");

    await hook.update({ policy });
    await site.api.retryDelivery({ id });
    assert.deepEqual(pluck((await hook.settled(1))[0].attempts, "number"), range(8, 1));
  });

  test("retries at once, or of a delivery in flight, send it once", async (site) => {
    const answer = gate();
    const hook = await site.hook(inTurn(200, answer));
    await site.emit();
    const [{ id }] = await hook.settled(1);
    await Promise.all(range(8).map(() => site.api.retryDelivery({ id })));
    await hook.received(2);
    await site.api.retryDelivery({ id });
    answer.open(200);
    assert.equal((await hook.settled(1))[0].attempt_count, 2);
    await site.roundTrip();
    assert.equal(hook.requests.length, 2);
  });

  test("replayed deliveries join the back of their ordering group, in their first order", async (site) => {
    const answer = gate();
    const hook = await site.hook(inTurn(answer), { ordered: true });
    await exhaust(hook, 5, { ordering_key: "k" });
    await site.emit({ payload: '{"n":99}', ordering_key: "k" });
    await hook.written(6);
    assert.deepEqual(await finish(site.api.replayDeliveries), {
      replayed: 5,
      replayed_discarded: 5,
      blocked: 5,
    });
    await hook.resume();
    await hook.received(1);
    await site.roundTrip();
    assert.deepEqual(numbers(hook.requests), [99]);
    answer.open(200);
    assert.deepEqual(numbers(await hook.received(6)), [99, 0, 1, 2, 3, 4]);
    assert.equal(hook.receiver.peak, 1);
  });

  test("what cannot be sent as it was is refused, or skipped and counted", async (site) => {
    const hook = await site.hook(500, { policy: ONCE });
    await site.emit({ payload: '{"otp":1}', redact: ["/otp"] });
    await hook.settled(1);
    const expiry = Date.now() + 500;
    await site.emit({ expires_at: new Date(expiry) });
    await hook.settled(2);
    const pruned = await site.emit();
    const deliveries = await hook.settled(3);
    await pruneEvent(site, pruned);
    await until(() => Date.now() > expiry);

    for (const [i, cause] of [/blanked/, /expired/, /pruned/].entries()) {
      await unfit(site.api.retryDelivery({ id: deliveries[i].id }), cause);
    }
    assert.deepEqual(await finish(site.api.replayDeliveries), {
      skipped_blanked: 1,
      skipped_expired: 1,
      skipped_pruned: 1,
    });
    await site.api.deleteEndpoint({ id: hook.id });
    await unfit(site.api.retryDelivery({ id: deliveries[0].id }), /endpoint is deleted/);
  });

  test("a retry that loses a race with blanking or pruning is refused", async (site) => {
    const hook = await site.hook();
    await site.emitMany(2);
    const deliveries = await hook.settled(2);
    const rivals = { blanked: markBlanked, pruned: pruneEvent };
    for (const [cause, change] of Object.entries(rivals)) {
      const { id, event_id } = deliveries.pop();
      const retry = () => site.api.retryDelivery({ id });
      await unfit(
        racing(site, (rival) => change(rival, event_id), retry),
        new RegExp(cause),
      );
    }
    assert.deepEqual(pluck(await hook.deliveries(), "state"), ["DELIVERED", "DELIVERED"]);
  });

  test("a retry that comes before blanking puts it off, and sends the real fields", async (site) => {
    const answer = gate();
    const [quick, slow] = [await site.hook(), await site.hook(() => answer)];
    const event = await site.emit({ payload: '{"otp":7}', redact: ["/otp"] });
    const [{ id }] = await quick.settled(1);
    await quick.pause();
    await site.api.retryDelivery({ id });
    answer.open(200);
    await slow.settled(1);
    await quick.resume();
    assert.deepEqual((await quick.received(2))[1].json.data, { otp: 7 });
    await until(async () => (await site.api.getEvent({ id: event })).blanked);
  });

  test("a replay takes only what its filter names, and a dry run takes nothing", async (site) => {
    const failing = await site.hook(500, { tenant: "a", policy: PATIENT });
    const everyone = await site.hook(({ json }) => (json.data.n < 4 ? 500 : 200), { policy: ONCE });
    const ids = await site.emitMany(6, (n) => ({ tenant: n % 2 ? "b" : "a", type: `t.${n}` }));
    await Promise.all([failing.attempted(3), everyone.settled(6)]);
    const count = async (filter, api = site.api) =>
      (await finish(api.replayDeliveries, { ...filter, dry_run: true })).replayed;
    const { created_at } = await site.api.getEvent({ id: ids[1] });
    const unsent = ["FAILED", "EXHAUSTED"];

    assert.equal(await count({}), 4);
    assert.equal(await count({ states: ["DELIVERED"] }), 2);
    assert.equal(await count({ type: "t.3" }), 1);
    assert.equal(await count({ since: created_at }), 3);
    assert.equal(await count({ until: created_at }), 1);
    assert.equal(await count({ since: timestamp(Date.now() + 36e5) }), undefined);
    assert.equal(await count({ states: unsent, tenant: "a" }), 5);
    assert.equal(await count({ states: unsent }, await asTenant(site, "a")), 3);
    await invalid(site.api.replayDeliveries({ states: ["PENDING"] }), /^states: /);

    failing.receiver.answer = 200;
    const { stdout } = await cli(site, `deliveries replay --endpoint ${failing.id} --state failed`);
    assert.match(stdout, /^replayed +3\n/);
    await failing.settled(3);
    await site.roundTrip();
    assert.equal(everyone.requests.length, 6);
  });

  test("a long replay goes in steps that can be repeated and resumed", async (site) => {
    const hooks = [await site.hook(200, { tenant: "a" }), await site.hook(200, { tenant: "b" })];
    await exhaust(hooks[0], 1300, { tenant: "a" });
    await exhaust(hooks[1], 1000, { tenant: "b" });
    const states = ["EXHAUSTED", "DELIVERED"];
    const { replayed, resume_token } = await site.api.replayDeliveries({ states });
    assert.equal(replayed, 1000);
    assert.equal((await site.api.replayDeliveries({ states, resume_token })).replayed, 1000);
    for (const hook of hooks) await hook.resume();
    await Promise.all([hooks[0].settled(1300), hooks[1].settled(1000)]);

    await invalid(site.api.replayDeliveries({ resume_token }), /^resume_token: /);
    assert.match(await cliError(site, "deliveries replay --resume nonsense"), /resume_token: /);
    const line = `deliveries replay --state exhausted,delivered --json --resume ${resume_token}`;
    assert.equal(JSON.parse((await cli(site, line)).stdout).replayed, 300);
    await hooks[1].settled(1000);
    assert.deepEqual(pluck(pluck(hooks, "requests"), "length"), [1300, 1000]);
  });
});
