import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";

import { connect, gate, test, until } from "../harness/index.js";
import {
  countLeftovers,
  countUnblanked,
  pruneDelivery,
  pruneEvent,
} from "../harness/storage/index.js";
import {
  allOf,
  asTenant,
  cli,
  cliError,
  EVER,
  finish,
  PATIENT,
  relayed,
  verdictOn,
} from "./history-support.js";
import {
  alone,
  HOUR,
  inTurn,
  invalid,
  numbers,
  pluck,
  range,
  refused,
  sharing,
  Site,
  tablesHolding,
  TWO_OF_EACH,
} from "./support.js";

const later = () => new Date(Date.now() + HOUR);

sharing("control", { replicas: TWO_OF_EACH }, (test) => {
  test("a hold stops its scope alone, and its release sends what was written", async (site) => {
    const hooks = [await site.hook(200, { tenant: "a" }), await site.hook(200, { tenant: "b" })];
    const emit = () => site.emitMany(2, (n) => ({ tenant: "ab"[n] }));
    await cli(site, "holds create --tenant a --reason migrating");
    await emit();
    await hooks[1].settled(1);
    await cli(site, "holds create --scope environment");
    await emit();
    for (const hook of hooks) await hook.written(2);
    await site.roundTrip();
    assert.deepEqual(pluck(pluck(hooks, "requests"), "length"), [0, 1]);
    const { stdout } = await cli(site, "holds list");
    assert.match(stdout, /\nenvironment +- +\S+Z +-\ntenant +a +\S+Z +migrating\n$/);

    await cli(site, "holds release --scope environment");
    await hooks[1].settled(2);
    assert.equal(hooks[0].requests.length, 0);
    await cli(site, "holds release --tenant a");
    assert.deepEqual(pluck(await hooks[0].settled(2), "attempt_count"), [1, 1]);
    assert.match(await cliError(site, "holds release --tenant a"), /no such hold/);
  });

  test("holds, discards and purges are logged with their key, and dry runs are not", async (site) => {
    const { api, environment, postern } = site;
    const tenant = "café";
    await site.emit({ tenant, deliver_at: later() });
    await api.createHold({ tenant });
    await api.releaseHold({ tenant });
    await finish(api.discardUnsent, { tenant, dry_run: true });
    await finish(api.discardUnsent, { tenant, confirm: true });
    await finish(api.purgeTenant, { tenant, confirm: tenant });

    const lines = () =>
      postern.replicas.admin[0].log
        .split("\n")
        .filter((line) => line.includes(` in ${environment}`));
    await until(() => lines().at(-1)?.endsWith("; done"));
    const named = String.raw`tenant "caf\xc3\xa9"`;
    const whose = `${named} in ${environment}`;
    assert.deepEqual(
      lines().map((line) => line.replace(/^.* admin: (\w+): key_\w+/, "$1:")),
      [
        `hold: held ${whose}`,
        `hold: released ${whose}`,
        `discard: gave up 1 events and 0 deliveries in ${environment}, ${named}`,
        `purge: took 0 keys, 0 endpoints, 1 events and 0 deliveries from ${whose}`,
        `purge: took 0 keys, 0 endpoints, 0 events and 0 deliveries from ${whose}; done`,
      ],
    );
  });

  test("holds are listed in pages, for their own environment", async (site) => {
    const tenants = ["a", "a/b", "z", "é"];
    for (const tenant of tenants) await site.api.createHold({ tenant, reason: "first" });
    const holds = await allOf(site.api.listHolds, { page_size: 1 });
    assert.deepEqual(pluck(holds, "tenant"), tenants);
    assert.deepEqual(await site.api.createHold({ tenant: "a" }), holds[0]);
    assert.deepEqual(await allOf((await Site.create(site.t, site.postern)).api.listHolds), []);
    await invalid(site.api.createHold({}), /^scope: /);
    await invalid(site.api.createHold({ scope: "ENVIRONMENT", tenant: "a" }), /^tenant: /);
  });

  test("discarding needs a scope and a confirmation", async (site) => {
    await site.emit({ deliver_at: later() });
    assert.match(await cliError(site, "discard --all"), /--dry-run .* --confirm/);
    await refused(site.api.discardUnsent({ all: true }), "FAILED_PRECONDITION", /^confirm: /);
    await invalid(site.api.discardUnsent({ confirm: true }), /^all: /);
    await invalid(site.api.discardUnsent({ confirm: true, all: true, tenant: "a" }), /^all: /);
    for (const flag of ["--dry-run", "--confirm"]) {
      assert.match((await cli(site, `discard --all ${flag}`)).stdout, /^events +1\n/);
    }
    assert.deepEqual(pluck(await allOf(site.api.listEvents), "state"), ["DISCARDED"]);
  });

  test("discarded work is never sent, and the work behind it is", async (site) => {
    const answer = gate();
    const hook = await site.hook(() => answer, { ordered: true });
    const operator = await site.hook(200, { types: ["postern.*"] });
    const code = randomUUID();
    const secret = { type: "bad", tenant: "a", payload: `{"otp":"${code}"}`, redact: ["/otp"] };
    await site.emitMany(6, (n) => ({
      type: n % 2 ? "good" : "bad",
      tenant: "a",
      ordering_key: "k",
    }));
    await site.emit({ ...secret, ordering_key: "k" });
    await site.emit({ ...secret, deliver_at: later() });
    const spared = await site.emit({ type: "bad", tenant: "b", deliver_at: later() });
    await Promise.all([hook.written(7), hook.received(1)]);

    const counts = await finish(site.api.discardUnsent, {
      tenant: "a",
      type: "bad",
      confirm: true,
    });
    assert.deepEqual(counts, { events: 1, deliveries: 3, skipped_in_flight: 1 });
    assert.deepEqual(await tablesHolding(site.postern, code), []);
    answer.open(200);
    assert.equal((await hook.settled(7))[2].exhausted_reason, "DISCARDED");
    assert.deepEqual(numbers(hook.requests), [0, 1, 3, 5]);
    assert.equal((await site.api.getEvent({ id: spared })).state, "SCHEDULED");
    assert.deepEqual(
      await finish(site.api.backfillEndpoint, { endpoint_id: hook.id, since: EVER }),
      {},
    );
    await relayed(site);
    assert.deepEqual(await operator.deliveries(), []);
  });

  test("a purge leaves nothing that the tenant sent or was sent, and spares the rest", async (site) => {
    const mark = randomUUID();
    const tenant = "leaver";
    const answer = gate();
    const echo = ({ json }) => ({ status: json.data.n % 2 ? 500 : 200, body: json.data.mark });
    const own = await site.hook(echo, { tenant, description: mark, policy: PATIENT });
    const old = await site.hook(200, { tenant, description: mark });
    await site.api.deleteEndpoint({ id: old.id });
    const everyone = await site.hook(echo, { policy: PATIENT });
    const inFlight = await site.hook(inTurn(answer), { types: ["slow"], ordered: true });
    const key = await asTenant(site, tenant);
    await key.listEvents();
    const fields = (n) => ({ tenant, payload: `{"n":${n},"mark":"${mark}"}` });
    const ids = await site.emitMany(1100, fields);
    await Promise.all([own.attempted(1100), everyone.attempted(1100)]);
    await pruneEvent(site, ids[0]);
    await pruneDelivery(site, everyone, ids[0]);
    await site.emitMany(2, (n) => ({ ...fields(n), type: "slow", ordering_key: "k" }));
    await site.emit({ ...fields(0), deliver_at: later() });
    const kept = await site.emit({ tenant: "stayer", payload: '{"n":0}' });
    const twin = await Site.create(site.t, site.postern);
    const namesake = await twin.emit({ tenant });
    await Promise.all([relayed(site), inFlight.received(1)]);
    await site.api.createHold({ tenant });

    assert.match(await cliError(site, `tenants purge ${tenant}`), /--confirm/);
    await refused(site.api.purgeTenant({ tenant, confirm: "stayer" }), "FAILED_PRECONDITION");
    const { stdout } = await cli(site, `tenants purge ${tenant} --confirm ${tenant} --json`);
    const counts = { keys: 1, endpoints: 2, events: 1102, deliveries: 2205, resume_token: "" };
    assert.deepEqual(JSON.parse(stdout), counts);
    answer.open({ status: 200, body: mark });
    await site.emit({ type: "slow", tenant: "stayer", payload: '{"n":0}' });
    await inFlight.settled(1);

    assert.deepEqual(await tablesHolding(site.postern, mark), []);
    assert.equal((await everyone.settled(2))[0].event_id, kept);
    assert.equal((await twin.api.getEvent({ id: namesake })).tenant, tenant);
    assert.deepEqual(await allOf(site.api.listEndpoints, { tenant }), []);
    assert.deepEqual(await allOf(site.api.listHolds), []);
    await until(() =>
      key.listEvents().then(
        () => false,
        ({ status }) => status === "UNAUTHENTICATED",
      ),
    );
    assert.deepEqual(await finish(site.api.purgeTenant, { tenant, confirm: tenant }), {});
  });
});

test("holding the installation stops every environment, and needs a key that may", async (t) => {
  const site = await alone(t);
  const other = await Site.create(t, site.postern);
  const hook = await other.hook();
  const { secret } = JSON.parse((await cli(site, "keys create --preset admin --json")).stdout);
  const local = site.postern.client(secret);
  const whole = { scope: "INSTALLATION" };
  await refused(local.createHold(whole), "PERMISSION_DENIED");

  await site.api.createHold(whole);
  await refused(local.releaseHold(whole), "PERMISSION_DENIED");
  assert.deepEqual(pluck(await allOf(other.api.listHolds), "scope"), ["INSTALLATION"]);
  await verdictOn(hook, await other.emit(), "HELD");
  await hook.written(1);
  await site.postern.replicas.sender[0].restart();
  // No round trip can get past this hold, so the test asks for work as a sender does.
  const { lease } = connect(
    t,
    site.postern.target("dispatcher"),
    site.postern.settings.sender_token,
  );
  assert.deepEqual((await lease({ max_requests: 10, max_bytes: 1 << 20 })).requests, []);
  assert.deepEqual(pluck(await hook.deliveries(), "state"), ["PENDING"]);
  assert.equal(hook.requests.length, 0);
  await site.api.releaseHold(whole);
  await hook.received(1);
});

test("discarding from the outbox lets the rest of an ordering group through", async (t) => {
  const site = await alone(t, { settings: { relay_cadence: "off" } });
  const hook = await site.hook(200, { ordered: true });
  await site.emitMany(1203, (n) => ({ type: n < 1200 ? "bad" : "good", ordering_key: "k" }));
  const discard = { all: true, type: "bad", confirm: true };
  assert.deepEqual(await finish(site.api.discardUnsent, discard), { events: 1200 });
  await site.api.runPass();
  assert.deepEqual(numbers(await hook.received(3)), range(3, 1200));
});

test("purges, replays and discards under traffic leave every endpoint's counts right", async (t) => {
  const site = await alone(t, { replicas: TWO_OF_EACH });
  const policy = { max_attempts: 2, breaker_threshold: 0 };
  const answer = ({ number }) => (number % 3 ? 200 : 500);
  for (const tenant of ["a", "b", undefined])
    await site.hook(answer, { tenant, policy, ordered: true });
  const fields = (n) => ({
    tenant: "ab"[n % 2],
    ordering_key: `${n % 7}`,
    redact: n % 5 ? [] : ["/n"],
  });
  const everything = ["FAILED", "EXHAUSTED", "DELIVERED"];
  for (const round of range(4)) {
    await Promise.all([
      site.emitMany(150, fields),
      finish(site.api.replayDeliveries, { states: everything }),
      finish(site.api.discardUnsent, { tenant: "b", confirm: true }),
      round % 2 && finish(site.api.purgeTenant, { tenant: "a", confirm: "a" }),
    ]);
  }
  await site.postern.drained();
  const leftovers = await countLeftovers(site);
  assert.equal(leftovers["endpoints that count work"], 0);
  assert.equal(leftovers["unsettled deliveries"], 0);
  assert.equal(await countUnblanked(site), 0);
});
