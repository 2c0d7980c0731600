import assert from "node:assert/strict";

import { connect, test, until } from "../harness/index.js";
import { claimEvents, countClaimed, poison } from "../harness/storage/index.js";
import { alone, ascending, invalid, numbers, pluck, range, refused, Site } from "./support.js";

const BY_HAND = { relay_cadence: "off" };

const deadLetters = ({ api }, count) =>
  until(async () => {
    const { dead_letters } = await api.listDeadLetters();
    return dead_letters.length >= count && dead_letters;
  }, `${count} dead letters`);

test("a poison event is dead-lettered while its batch goes on, and can be requeued", async (t) => {
  const site = await alone(t, { settings: { event_max_attempts: 3 } });
  const cure = await poison(site);
  const hook = await site.hook();
  const operator = await site.hook(200, { types: ["postern.*"] });
  const ids = await site.emitMany(20, (n) => ({
    tenant: "acme",
    type: n % 10 === 7 ? "poison" : "fine",
  }));

  const letters = await deadLetters(site, 2);
  assert.deepEqual(pluck(letters, "event_id").sort(), [ids[7], ids[17]].sort());
  const [{ event_id, type, tenant, attempts, last_error }] = letters;
  assert.deepEqual([type, tenant, attempts], ["poison", "acme", 3]);
  assert.match(last_error, /this event is poison/);
  await site.postern.replicas.relay[0].logged(new RegExp(`critical .*${event_id}`));
  const told = (await operator.received(2)).find(
    ({ json }) => json.data.event_id === event_id,
  ).json;
  assert.equal(told.type, "postern.event.dead_lettered");
  assert.deepEqual(told.data, { event_id, type, tenant, error: last_error });
  assert.deepEqual(pluck(await hook.settled(18), "sequence"), range(18, 1));

  const { next_page_token: page_token } = await site.api.listDeadLetters({ page_size: 1 });
  assert.deepEqual((await site.api.listDeadLetters({ page_token })).dead_letters, [letters[1]]);
  const stranger = await Site.create(t, site.postern);
  assert.deepEqual((await stranger.api.listDeadLetters()).dead_letters, []);
  await refused(stranger.api.requeueDeadLetter({ event_id }), "NOT_FOUND");

  await cure();
  await site.api.requeueDeadLetter({ event_id });
  assert.equal((await hook.settled(19))[18].event_id, event_id);
  assert.deepEqual((await site.api.listDeadLetters()).dead_letters, [letters[1]]);
  await refused(site.api.requeueDeadLetter({ event_id }), "NOT_FOUND");
});

test("a failed event waits out its backoff, and RunPass counts it", async (t) => {
  const site = await alone(t, { settings: { ...BY_HAND, event_retry_delay: "5m" } });
  await poison(site);
  await site.hook();
  await site.emitMany(3, (n) => ({ type: n === 1 ? "poison" : "fine" }));
  assert.deepEqual(await site.api.runPass(), { relayed: 2, failed: 1, dead_lettered: 0 });
  assert.deepEqual(await site.api.runPass(), { relayed: 0, failed: 0, dead_lettered: 0 });

  await site.postern.replicas.relay[0].restart({ event_max_attempts: 1 });
  await site.emit({ type: "poison" });
  assert.deepEqual(await site.api.runPass({ limit: 1 }), {
    relayed: 0,
    failed: 0,
    dead_lettered: 1,
  });
});

test("a failing event holds its ordering key, and a dead letter releases it", async (t) => {
  const site = await alone(t, { settings: { event_max_attempts: 4, event_retry_delay: "100ms" } });
  const cure = await poison(site);
  const deadOnArrival = [];
  const hook = await site.hook(
    async () => (deadOnArrival.push((await site.api.listDeadLetters()).dead_letters.length), 200),
    { ordered: true },
  );
  const [event_id] = await site.emitMany(3, (n) => ({
    ordering_key: "k",
    type: n ? "fine" : "poison",
  }));
  await hook.settled(2);
  assert.deepEqual(deadOnArrival, [1, 1]);

  await cure();
  await site.api.requeueDeadLetter({ event_id });
  assert.deepEqual(numbers(await hook.received(3)), [1, 2, 0]);
});

test("an unreachable dispatcher charges an event nothing", async (t) => {
  const site = await alone(t, { settings: { event_max_attempts: 1, reclaim_after: "1s" } });
  const { dispatcher, relay } = site.postern.replicas;
  const hook = await site.hook();
  await dispatcher[0].kill();
  await site.emitMany(3);
  await relay[0].logged(/Z (warning|error) /);
  await dispatcher[0].start();
  await hook.settled(3);
  assert.deepEqual((await site.api.listDeadLetters()).dead_letters, []);
});

test("a dead relay's claim is left alone while it is live, and taken over when it is stale", async (t) => {
  const site = await alone(t, { settings: { reclaim_after: "1h" } });
  const {
    dispatcher: [dispatcher],
    relay: [relay],
  } = site.postern.replicas;
  const hook = await site.hook();
  await site.emit();
  await hook.settled(1);

  dispatcher.signal("SIGSTOP");
  const claimed = await site.emit();
  await until(() => countClaimed(site));
  await relay.kill();
  await dispatcher.restart();
  await relay.start();
  const later = await site.emit();
  assert.equal((await hook.settled(2))[1].event_id, later);

  await relay.restart({ reclaim_after: "500ms" });
  assert.equal((await hook.settled(3))[2].event_id, claimed);
});

test("FanOut acts only with the claim's token, and only once", async (t) => {
  const site = await alone(t, { settings: BY_HAND });
  const hook = await site.hook();
  const ids = await site.emitMany(3);
  const event_ids = ids.map((id) => Buffer.from(id.slice("evt_".length), "hex"));
  await claimEvents(site, ids, { token: 7 });
  const { fanOut } = connect(
    t,
    site.postern.target("dispatcher"),
    site.postern.settings.relay_token,
  );

  assert.equal((await fanOut({ claim_token: 8, event_ids })).relayed, 0);
  const racing = await Promise.allSettled(
    range(4).map(() => fanOut({ claim_token: 7, event_ids })),
  );
  assert.deepEqual(ascending(racing.map(({ value }) => value?.relayed ?? 0)), [0, 0, 0, 3]);
  assert.equal((await fanOut({ claim_token: 7, event_ids })).relayed, 0);
  assert.deepEqual(pluck(await hook.deliveries(), "sequence"), [1, 2, 3]);
  assert.deepEqual(pluck((await site.api.listUsage()).usage, "events"), [3]);
  await invalid(fanOut({ claim_token: 7, event_ids: [Buffer.from("short")] }), /event/);
});

test("with the cadence off, only RunPass relays: oldest first, up to its limit, in every environment", async (t) => {
  const site = await alone(t, { settings: { ...BY_HAND, relay_batch: 4 } });
  const hook = await site.hook();
  const ids = await site.emitMany(15);
  assert.equal((await site.api.runPass({ limit: 10 })).relayed, 10);
  assert.deepEqual(pluck(await hook.settled(10), "event_id"), ids.slice(0, 10));

  await (await Site.create(t, site.postern)).emit();
  assert.equal((await site.api.runPass()).relayed, 6);
  for (const limit of [-1, 100_001]) await invalid(site.api.runPass({ limit }), /^limit: /);
});

test("a flooding tenant does not keep others out of a claim", async (t) => {
  const site = await alone(t, { settings: BY_HAND });
  const hook = await site.hook();
  await site.emitMany(900, { tenant: "m" });
  for (const tenant of ["a", "z", ""]) await site.emitMany(2, { tenant });
  assert.equal((await site.api.runPass({ limit: 100 })).relayed, 100);
  const quiet = pluck(await hook.deliveries(), "tenant").filter((tenant) => tenant !== "m");
  assert.deepEqual(quiet.sort(), ["", "", "a", "a", "z", "z"]);
});

test("passes too small for every tenant take the tenants in turn", async (t) => {
  const site = await alone(t, { settings: BY_HAND });
  const hook = await site.hook();
  for (const tenant of ["a", "b", "c"]) await site.emitMany(200, { tenant });
  for (let i = 0; i < 30; i++) await site.api.runPass({ limit: 5 });
  assert.deepEqual(new Set(pluck(await hook.deliveries(), "tenant")), new Set(["a", "b", "c"]));
});

test("on a cadence, one pass empties the outbox, and later events wait for the next", async (t) => {
  const site = await alone(t, { settings: { ...BY_HAND, relay_batch: 20 } });
  await site.emitMany(45);
  await site.postern.replicas.relay[0].restart({ relay_cadence: "hourly" });
  await site.postern.drained();
  for (let i = 0; i < 20; i++) await site.emitMany(1);
  assert.equal((await site.api.runPass()).relayed, 20);
});

test("every cadence is accepted, and an unknown one warns and means every_minute", async (t) => {
  const site = await alone(t, { replicas: { sender: 0, sweeper: 0 } });
  const [relay] = site.postern.replicas.relay;
  const spans = ["two", "five", "ten", "fifteen", "thirty"].map((n) => `every_${n}_minutes`);
  for (const relay_cadence of ["every_minute", ...spans, "hourly"])
    await relay.restart({ relay_cadence });
  assert.doesNotMatch(relay.log, /warning .*relay_cadence/);
  await relay.restart({ relay_cadence: "evry_minute" });
  await relay.logged(/warning .*relay_cadence.*evry_minute.*every_minute/);
});

test("a backlog of 1,000 is logged as a warning", async (t) => {
  const site = await alone(t, { settings: BY_HAND });
  await site.emitMany(1000);
  const relay = await site.postern.replicas.relay[0].restart();
  await relay.logged(/warning .*(1000 waiting|waiting\D+1000)/);
});
