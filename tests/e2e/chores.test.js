import assert from "node:assert/strict";

import { scrape } from "../harness/http.js";
import { duration, HANG, startPgBouncer, test, until } from "../harness/index.js";
import { startSmtp } from "../harness/smtp.js";
import {
  ageDeliveries,
  ageFailures,
  ageLeases,
  bloatOutbox,
  countDueRetries,
  countEvents,
  expireDeliveries,
  forgetChoreRuns,
  forgetHolds,
  makeDeadLetter,
  makeRetriesOverdue,
  oldEvents,
  stallReadying,
  waitingSince,
} from "../harness/storage/index.js";
import { ago, alone, HOUR, pluck, Site } from "./support.js";
import { cli, json } from "./upkeep-support.js";

async function pausedWithOne(site, fields) {
  const hook = await site.hook();
  await hook.pause();
  await site.emit(fields);
  await hook.written(1);
  return hook;
}

// Each leaves one thing for its chore to do, and returns a wait for the result.
const WORK = {
  async retries(site) {
    const hook = await site.hook(({ number }) => (number === 1 ? 500 : 200));
    await site.emit();
    await until(() => countDueRetries(site));
    return () => hook.settled(1);
  },
  async stranded(site) {
    const hook = await site.hook(({ number }) => (number === 1 ? HANG : 200));
    await site.emit();
    await hook.received(1);
    await ageLeases(site, "1 hour");
    return () => hook.settled(1);
  },
  async expiry(site) {
    const hook = await pausedWithOne(site, { expires_at: new Date(Date.now() + HOUR) });
    await expireDeliveries(site);
    return () => hook.settled(1);
  },
  async orphans(site) {
    const hook = await pausedWithOne(site);
    await site.api.deleteEndpoint({ id: hook.id });
    return () => hook.settled(1);
  },
  async give_up(site) {
    const hook = await site.hook(410, { policy: { retry_delays: [duration(HOUR)] } });
    await site.emit();
    await hook.becomes((health) => health.gone);
    await ageDeliveries(site, "8 days");
    await ageFailures(site, hook, "8 days");
    return () => hook.settled(1);
  },
  async vacuum(site) {
    const { vacuumed } = await bloatOutbox(site);
    return () => until(vacuumed);
  },
  async prune(site) {
    await oldEvents(site, 1, 40);
    return () => until(async () => (await countEvents(site.postern)) === 0);
  },
  async audit_checkpoints(site) {
    // Every environment has a chain already, from its first key.
    await site.api.checkpointAudit();
    await site.api.appendAuditEntry({ entry: { actor: "user:1", action: "a" } });
    return async () => {
      const { chains } = await site.api.listAuditChains();
      assert.ok(chains.some(({ sequence }) => sequence > 1));
      for (const { sequence, checkpoint } of chains) assert.equal(checkpoint.sequence, sequence);
    };
  },
  async audit_streams(site) {
    const hook = await site.hook(200, { kind: "AUDIT_STREAM", types: [] });
    return () => hook.received(1);
  },
  async notices(site) {
    const server = await startSmtp(site.t);
    const endpoint = { kind: "EMAIL", url: server.url, mail_from: "hooks@host.invalid" };
    await site.api.createEndpoint({ endpoint });
    await site.api.setTenant({ tenant: { id: "acme", contact_email: "ops@acme.invalid" } });
    const hook = await site.hook(500, {
      tenant: "acme",
      policy: { retry_delays: [duration(HOUR)] },
    });
    await site.emit({ tenant: "acme" });
    await hook.attempted(1);
    await ageFailures(site, hook, "2 hours");
    return () => server.received(1);
  },
};

const CHORES = Object.keys(WORK);

const successes = async ({ api }) =>
  pluck(
    (await api.listChores()).chores.filter((chore) => chore.last_success_at),
    "name",
  );

for (const name of CHORES) {
  test(`${name} can be switched off alone, and then run by hand in any environment`, async (t) => {
    const operator = await alone(t, { settings: { [`chore_${name}`]: "off" } });
    const result = await WORK[name](await Site.create(t, operator.postern));
    await until(async () => (await successes(operator)).length >= CHORES.length - 1);
    assert.ok(!(await successes(operator)).includes(name));
    assert.match(operator.postern.replicas.sweeper[0].log, new RegExp(`chore_${name} is off`));

    // Running a chore is itself an entry, in the platform's chain.
    const handled = name === "audit_checkpoints" ? "2" : "1";
    assert.deepEqual(await json(operator, `chores run ${name}`), { handled, more: false });
    await result();
    assert.deepEqual(await successes(operator), CHORES);
  });
}

test("an unknown chore is refused with the known ones", async (t) => {
  const site = await alone(t, { replicas: { sweeper: 0, sender: 0 } });
  const { code, stderr } = await cli(site, "chores run sweep");
  assert.equal(code, 1);
  assert.ok(stderr.includes(`"sweep" is not one of ${CHORES.join(", ")}`), stderr);
  assert.match(
    (await cli(site, "chores list")).stdout,
    /^NAME +LAST_SUCCESS_AT +SUMMARY\nretries +- +Makes/,
  );
});

test("a hold keeps a failing endpoint's deliveries from being given up on", async (t) => {
  const site = await alone(t, { settings: { chore_give_up: false } });
  await WORK.give_up(site);
  await site.api.createHold({ scope: "ENVIRONMENT" });
  assert.equal((await site.api.runChore({ name: "give_up" })).handled, 0);
  await forgetHolds(site);
  assert.equal((await site.api.runChore({ name: "give_up" })).handled, 1);
});

test("a chore that is stuck on one replica is begun on no other, behind PgBouncer too", async (t) => {
  const site = await alone(t, { replicas: { sweeper: 0 } });
  const result = await WORK.retries(site);
  const blocker = await stallReadying(site);
  const url = await startPgBouncer(t, site.db.url);
  const settings = { database_url: url, database_timeout: "5m", sweep_interval: "5ms" };
  const waiting = () =>
    site.db.count(
      "pg_stat_activity WHERE datname = current_database() AND state = 'active' AND query ~ '^/. queue/queue_put'",
    );
  await site.postern.add("sweeper", settings).start();
  await until(waiting);

  await until(async () => (await successes(site)).includes("stranded"));
  await forgetChoreRuns(site);
  await site.postern.add("sweeper", settings).start();
  await until(async () => (await successes(site)).length === CHORES.length - 1);
  assert.equal(await waiting(), 1);
  assert.ok(!(await successes(site)).includes("retries"));

  await blocker.query("COMMIT");
  await result();
});

test("a vacuum that the role may not run is a failure", async (t) => {
  const site = await alone(t, { replicas: { sweeper: 0, sender: 0 } });
  const { name, url } = await site.db.createRole();
  await site.db.query(
    `GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA postern TO ${name}`,
  );
  const { table } = await bloatOutbox(site);
  const sweeper = await site.postern.add("sweeper", { database_url: url }).start();
  await sweeper.logged(new RegExp(`vacuum: ${table} needs it, but this role neither owns`));
  assert.ok(!(await successes(site)).includes("vacuum"));
});

test("the sweeper's metrics show both queues and whatever holds them up", async (t) => {
  const settings = { relay_cadence: "off", chore_retries: false };
  const site = await alone(t, { settings, replicas: { sweeper: 0 } });
  const broken = await site.hook(500, {
    policy: { breaker_threshold: 1, max_in_flight: 1, retry_delays: [duration(HOUR)] },
  });
  await site.emitMany(3);
  await site.api.runPass();
  await broken.becomes((health) => health.circuit_opened_at);
  await site.emitMany(2);
  const [dead] = await oldEvents(site, 5, 40);
  await makeDeadLetter(site, dead);
  await waitingSince(site, ago(HOUR));
  await makeRetriesOverdue(site, "1 hour");
  await (await site.db.connect()).query("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1");
  const sweeper = await site.postern.add("sweeper", { metrics_listen: "127.0.0.1:0" }).start();

  const lastSuccess = (chore) => `chore_last_success_timestamp_seconds{chore="${chore}"}`;
  const value = await until(async () => {
    const series = await scrape(sweeper);
    const read = (name) => series[`postern_${name}`];
    return read(lastSuccess("prune")) > 0 && read("oldest_snapshot_age_seconds") > 0 && read;
  });
  const exact = {
    'outbox_events{state="waiting"}': 3, // One announces the breaker.
    'queue_deliveries{state="ready"}': 0,
    'queue_deliveries{state="held"}': 3,
    queue_oldest_ready_age_seconds: 0,
    open_breakers: 1,
    dead_letters: 1,
    holds: 0,
    'pruned_rows_total{table="events"}': 4,
    [lastSuccess("retries")]: 0,
  };
  assert.deepEqual(
    Object.fromEntries(Object.keys(exact).map((name) => [name, value(name)])),
    exact,
  );
  assert.ok(value("outbox_oldest_age_seconds") >= 3600);
  assert.ok(value("queue_overdue_seconds") >= 3600);
  assert.ok(value('service_last_seen_timestamp_seconds{role="sender"}') > 0);
  assert.match(
    (await site.api.getStatus()).problems.join("\n"),
    /in the outbox for 1h.*\nA retry or a rescue has been due for 1h.*\nEvents are dead-lettered/,
  );
});
