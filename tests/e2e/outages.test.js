import assert from "node:assert/strict";

import {
  connect,
  createDatabase,
  duration,
  gate,
  HANG,
  millis,
  startLink,
  startPostgres,
  test,
  until,
} from "../harness/index.js";
import { holdUpEmits } from "../harness/storage/index.js";
import { alone, assertBetween, HOUR, inTurn, MINUTE, pluck, range, refused } from "./support.js";

const EVENT = { type: "a", payload: "{}" };

// Work that an outage catches half done is taken up again within seconds.
const IMPATIENT = {
  database_timeout: "2s",
  reclaim_after: "2s",
  stranded_after: "3s",
  request_timeout: "2s",
};

// Repeats a call for as long as it fails in a way that tells a client to try again.
const patiently = (call) =>
  until(() =>
    call().catch((error) => {
      if (!["UNAVAILABLE", "ABORTED"].includes(error.status)) throw error;
    }),
  );

// A failure and a retry need all five services.
async function assertWorks(site, hook) {
  const before = hook.requests.length;
  hook.receiver.answer = ({ number }) => (number === before + 1 ? 500 : 200);
  await patiently(() => hook.update({ description: `after ${before}` }));
  const { event_id } = await patiently(() => site.api.emit(EVENT));
  await until(() =>
    hook.requests.some(({ json, status }) => json.event_id === event_id && status === 200),
  );
  await site.postern.drained();
}

test("every service exits cleanly on SIGTERM and on SIGINT", async (t) => {
  const site = await alone(t);
  await site.roundTrip();
  for (const signal of ["SIGTERM", "SIGINT"]) {
    const { services } = site.postern;
    const exits = await Promise.all(services.map((service) => service.process.stop(signal)));
    assert.deepEqual(pluck(exits, "code"), [0, 0, 0, 0, 0]);
    await Promise.all(services.map((service) => service.start()));
  }
  await site.roundTrip();
});

test("SIGTERM during a hanging request gives the lease back, uncharged, within the grace period", async (t) => {
  const settings = { request_timeout: "10m", stranded_after: "1h", shutdown_grace: "6s" };
  const site = await alone(t, { settings });
  const [sender] = site.postern.replicas.sender;
  const answer = gate();
  const hanging = await site.hook(inTurn(HANG));
  const finishing = await site.hook(answer);
  await site.emit();
  for (const hook of [hanging, finishing]) await hook.received(1);

  const exit = sender.stop();
  await sender.logged(/stopping/);
  assert.equal((await connect(t, sender.address).check({})).status, "NOT_SERVING");
  answer.open(200);
  assert.equal((await exit).code, 0);
  assert.equal((await finishing.deliveries())[0].state, "DELIVERED");
  assert.equal((await hanging.health()).consecutive_failures, 0);

  await sender.start();
  const [{ state, attempt_count }] = await hanging.settled(1);
  assert.deepEqual([state, attempt_count], ["DELIVERED", 1]);
});

test("a database that never answers cannot keep a service from exiting", async (t) => {
  const db = await createDatabase(t);
  const link = await startLink(t, new URL(db.url).port);
  const settings = {
    database_url: link.through(db.url),
    database_timeout: "1h",
    shutdown_grace: "1s",
  };
  const site = await alone(t, { db, settings });
  await site.roundTrip();
  link.silence();
  const { services } = site.postern;
  for (const service of services) service.signal("SIGTERM");
  await until(() => services.every(({ running }) => !running));
  for (const { process } of services) assert.equal((await process.exited).signal, null);
});

test("a rolling restart under load loses nothing and repeats nothing", async (t) => {
  const replicas = { relay: 2, dispatcher: 2, sender: 2 };
  const site = await alone(t, {
    replicas,
    settings: { reclaim_after: "1h", stranded_after: "1h" },
  });
  const hook = await site.hook();
  const ids = [];
  for (const service of site.postern.services) {
    ids.push(
      ...(await patiently(() =>
        site.emitMany(200, (n) => ({ idempotency_key: `${service.address}-${n}` })),
      )),
    );
    assert.equal((await service.stop()).code, 0);
    await service.start();
  }
  await site.postern.drained();
  assert.deepEqual(hook.requests.map(({ json }) => json.event_id).sort(), ids.sort());
});

test("an outcome waits for the dispatcher to come back, and is not sent again", async (t) => {
  const site = await alone(t);
  const {
    dispatcher: [dispatcher],
    sender: [sender],
  } = site.postern.replicas;
  const answer = gate();
  const hook = await site.hook(answer);
  await site.emit();
  await hook.received(1);
  await dispatcher.kill();
  answer.open(200);
  await sender.logged(/Z (warning|error) .*report/);
  await dispatcher.start();
  assert.equal((await hook.settled(1))[0].attempt_count, 1);
  assert.equal(hook.requests.length, 1);
});

test("a database crash loses no acknowledged event, and every service reconnects", async (t) => {
  const postgres = await startPostgres(t);
  const db = await createDatabase(t, postgres);
  const site = await alone(t, { db, settings: { ...IMPATIENT, event_max_attempts: 1 } });
  const hook = await site.hook();
  const ids = await site.emitMany(1000);
  await postgres.crash();
  await refused(site.api.emit(EVENT), "UNAVAILABLE");
  await refused(site.api.listEndpoints(), "UNAVAILABLE");

  await site.postern.replicas.sweeper[0].kill();
  const sweeper = await site.postern.replicas.sweeper[0].launch();
  await sweeper.logged(/not ready: /);
  await postgres.start();
  await site.postern.drained();
  assert.deepEqual(new Set(hook.requests.map(({ json }) => json.event_id)), new Set(ids));
  await assertWorks(site, hook);
});

test("connections that have turned read-only are dropped and reopened", async (t) => {
  const db = await createDatabase(t);
  const operator = await db.connect();
  const site = await alone(t, { db, settings: { ...IMPATIENT, event_max_attempts: 1 } });
  const hook = await site.hook();
  const services = site.postern.services;

  // Sessions keep the default that they began with, as connections to a demoted primary would.
  await operator.query(`ALTER DATABASE ${db.name} SET default_transaction_read_only = on`);
  await Promise.all(services.map((service) => service.kill()));
  await Promise.all(services.map((service) => service.launch()));
  await site.postern.replicas.relay[0].logged(/read-only/);
  await refused(site.api.emit(EVENT), "UNAVAILABLE");
  await operator.query(`ALTER DATABASE ${db.name} RESET default_transaction_read_only`);
  await assertWorks(site, hook);
});

for (const fault of ["cut", "silence"]) {
  test(`services get past a ${fault} on their connections to the database`, async (t) => {
    const db = await createDatabase(t);
    const link = await startLink(t, new URL(db.url).port);
    const site = await alone(t, {
      db,
      settings: { ...IMPATIENT, database_url: link.through(db.url) },
    });
    const hook = await site.hook();
    await assertWorks(site, hook);
    link[fault]();
    await assertWorks(site, hook);
  });
}

test("relays and senders get past a silent connection to the dispatcher", async (t) => {
  const site = await alone(t, { settings: IMPATIENT });
  const { dispatcher, relay, sender } = site.postern.replicas;
  const link = await startLink(t, dispatcher[0].address.split(":")[1]);
  for (const [service] of [relay, sender])
    await service.restart({ dispatcher_address: link.address });
  const hook = await site.hook();
  await assertWorks(site, hook);
  link.silence();
  await assertWorks(site, hook);
});

test("a call that waits on a lock ends at database_timeout", async (t) => {
  const site = await alone(t, { settings: { database_timeout: "1s" } });
  const session = await holdUpEmits(site);
  await assert.rejects(site.api.emit(EVENT), { status: /^(UNAVAILABLE|ABORTED)$/ });
  await session.query("ROLLBACK");
  await site.roundTrip();
});

test("a snapshot that is held open does not stop deliveries", async (t) => {
  const site = await alone(t);
  const hook = await site.hook();
  const session = await site.db.connect();
  await session.query("BEGIN ISOLATION LEVEL REPEATABLE READ");
  await site.emit({}, session);
  for (const round of range(3, 1)) {
    await site.emitMany(500);
    await hook.received(500 * round);
  }
  await session.query("COMMIT");
  await hook.received(1501);
});

for (const skew of [10 * MINUTE, -10 * MINUTE]) {
  test(`leases and schedules hold when the database's clock is ${skew / MINUTE} minutes off`, async (t) => {
    const wrapper = [
      "env",
      "LD_PRELOAD=/usr/$LIB/faketime/libfaketime.so.1",
      `FAKETIME=${skew > 0 ? "+" : ""}${skew / 1000}`,
      "FAKETIME_DONT_FAKE_MONOTONIC=1",
    ];
    const db = await createDatabase(t, await startPostgres(t, { wrapper }));
    const offset = (await db.value("SELECT now()")) - Date.now();
    assert.ok(Math.abs(offset - skew) < MINUTE, "libfaketime is not installed");

    const site = await alone(t, { db });
    const answer = gate();
    const policy = {
      retry_delays: [duration(100), duration(HOUR)],
      breaker_threshold: 1,
      breaker_cooldown: duration(100),
    };
    const hook = await site.hook(inTurn(answer, 500), { policy });
    await site.emit();
    await hook.received(1);
    await site.roundTrip();
    answer.open(500);

    const [{ attempts, next_attempt_at }] = await hook.attempted(1, 2);
    assert.deepEqual(pluck(attempts, "status_code"), [500, 500]);
    assertBetween(millis(next_attempt_at) - skew - Date.now(), HOUR - MINUTE, 1.1 * HOUR + 1000);
    const [{ at, headers }] = hook.requests;
    assertBetween(headers["webhook-timestamp"] * 1000 - skew, at - MINUTE, at + 1000);
  });
}
