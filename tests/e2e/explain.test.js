import assert from "node:assert/strict";

import { duration, gate, millis, test } from "../harness/index.js";
import { poison } from "../harness/storage/index.js";
import {
  allOf,
  asTenant,
  cli,
  finish,
  ONCE,
  PATIENT,
  relayed,
  verdictOn,
} from "./history-support.js";
import { alone, assertBetween, HOUR, MINUTE, pluck, range, sharing } from "./support.js";

const assertAnHourAway = (time) =>
  assertBetween(millis(time) - Date.now(), HOUR - 5 * MINUTE, 1.1 * HOUR);

sharing("explain", {}, (test) => {
  test("each endpoint of the tenant gets its own verdict", async (site) => {
    const hook = (answer, fields) => site.hook(answer, { tenant: "acme", ...fields });
    const breaker = { ...PATIENT, breaker_threshold: 1, breaker_cooldown: duration(HOUR) };
    const hooks = {
      DELIVERED: await site.hook(204),
      TYPE_NOT_SUBSCRIBED: await hook(200, { types: ["other.*"] }),
      DISABLED: await hook(200),
      MISSED: await hook(200),
      PAUSED: await hook(200),
      ENDPOINT_DELETED: await hook(200),
      DISCARDED: await hook(200),
      GONE: await hook(410, { policy: PATIENT }),
      BREAKER_OPEN: await hook(503, { policy: breaker }),
      FAILED: await hook(500, { policy: PATIENT }),
      EXHAUSTED: await hook(404, { policy: ONCE }),
    };
    await site.hook(200, { tenant: "other" });
    for (const { id } of [hooks.DISABLED, hooks.MISSED]) await site.api.disableEndpoint({ id });
    for (const name of ["PAUSED", "ENDPOINT_DELETED", "DISCARDED"]) await hooks[name].pause();
    const id = await site.emit({ tenant: "acme" });
    await relayed(site);
    await hooks.MISSED.resume();
    await site.api.deleteEndpoint({ id: hooks.ENDPOINT_DELETED.id });
    await finish(site.api.discardUnsent, { endpoint_id: hooks.DISCARDED.id, confirm: true });
    hooks.CREATED_LATER = await hook(200);

    const verdicts = {};
    for (const reason in hooks) verdicts[reason] = await verdictOn(hooks[reason], id, reason);
    assert.match(verdicts.DELIVERED.detail, /^delivered at 2\S+Z with HTTP 204$/);
    assert.match(verdicts.FAILED.detail, /^to be retried at .*attempt 1 failed with HTTP 500$/);
    assert.match(verdicts.EXHAUSTED.detail, /ran out of attempts.*HTTP 404$/);
    assertAnHourAway(verdicts.FAILED.time);
    assertAnHourAway(verdicts.BREAKER_OPEN.time);
    assert.equal(verdicts.PAUSED.delivery_id, (await hooks.PAUSED.deliveries())[0].id);

    const paged = await allOf(site.api.explainEvent, { id, page_size: 5 });
    assert.deepEqual(pluck(paged, "endpoint_id"), pluck(Object.values(hooks), "id").sort());
    const { stdout } = await cli(site, `events explain ${id}`);
    assert.match(stdout, /^The event is relayed\.\n\nENDPOINT_ID +URL +REASON +DETAIL\n/);
    assert.match(
      stdout,
      new RegExp(`${hooks.PAUSED.id} +http\\S+ +paused +the endpoint is paused`),
    );
  });

  test("an ordered delivery names the one that it is behind", async (site) => {
    const answer = gate();
    const hook = await site.hook(() => answer, { ordered: true });
    const ids = await site.emitMany(3, { ordering_key: "k" });
    const front = await verdictOn(hook, ids[0], "IN_FLIGHT");
    assert.equal((await verdictOn(hook, ids[2], "BEHIND")).behind, front.delivery_id);
    answer.open(200);
  });

  test("a scheduled event is not due, and a held one says by what", async (site) => {
    const hook = await site.hook(200, { tenant: "acme" });
    const id = await site.emit({ tenant: "acme", deliver_at: new Date(Date.now() + HOUR) });
    assertAnHourAway((await verdictOn(hook, id, "NOT_DUE")).time);

    await site.api.createHold({ tenant: "acme" });
    const held = await site.emit({ tenant: "acme" });
    assert.match((await verdictOn(hook, held, "HELD")).detail, /^the tenant has been held/);
    await site.api.createHold({ scope: "ENVIRONMENT" });
    assert.match((await verdictOn(hook, held, "HELD")).detail, /^the environment has been held/);
  });

  test("an event that no endpoint could get says so", async (site) => {
    await site.hook(200, { tenant: "acme" });
    const { stdout } = await cli(site, `events explain ${await site.emit()}`);
    assert.match(stdout, /No endpoint could get it/);
  });
});

test("explain follows an event past a stopped relay, a stopped sender and the guard", async (t) => {
  const site = await alone(t, { settings: { relay_cadence: "off" }, replicas: { sender: 0 } });
  const hook = await site.hook(200, { policy: PATIENT });
  const ids = [];
  for (const n of range(2)) ids[n] = await site.emit({ ordering_key: "k" });
  assert.equal((await verdictOn(hook, ids[0], "NOT_RELAYED")).detail, "not relayed yet");
  assert.match(
    (await verdictOn(hook, ids[1], "NOT_RELAYED")).detail,
    new RegExp(`behind ${ids[0]}`),
  );

  await site.api.runPass();
  await verdictOn(hook, ids[0], "QUEUED");
  await site.postern.add("sender", { allow_loopback: false }).start();
  assert.match((await verdictOn(hook, ids[0], "REFUSED")).detail, /address guard: .*loopback/);
  assert.equal((await hook.deliveries())[0].attempts[0].refused, true);
});

test("a dead letter's error is shown to operators only", async (t) => {
  const site = await alone(t, { settings: { event_max_attempts: 1 } });
  await poison(site);
  const hook = await site.hook(200, { tenant: "acme" });
  const id = await site.emit({ type: "poison", tenant: "acme" });
  assert.match((await verdictOn(hook, id, "DEAD_LETTERED")).detail, /this event is poison/);
  const { summary } = await (await asTenant(site, "acme")).explainEvent({ id });
  assert.equal(summary, "a dead letter until it is requeued");

  const dead = { states: ["DEAD_LETTERED"] };
  assert.deepEqual(pluck(await allOf(site.api.listEvents, dead), "id"), [id]);
  const discard = { event_id: id, confirm: true };
  assert.deepEqual(await finish(site.api.discardUnsent, discard), { events: 1 });
  await verdictOn(hook, id, "DISCARDED");
  assert.deepEqual((await site.api.listDeadLetters()).dead_letters, []);
});
