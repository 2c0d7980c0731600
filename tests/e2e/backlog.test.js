import assert from "node:assert/strict";

import { duration, HANG, test, until } from "../harness/index.js";
import {
  ageDeliveries,
  ageHeartbeats,
  claimEvents,
  recordUsage,
  waitingSince,
} from "../harness/storage/index.js";
import {
  ago,
  alone,
  assertBetween,
  HOUR,
  invalid,
  MINUTE,
  pluck,
  refused,
  sharing,
  Site,
} from "./support.js";
import { cli, exitCode, json } from "./upkeep-support.js";

const BY_HAND = { settings: { relay_cadence: "off" } };

const halves = ({ ready, in_flight, backing_off, held, total }) => ({
  ...Object.fromEntries(
    Object.entries({ ready, in_flight, backing_off, held }).filter(([, n]) => n),
  ),
  total,
});

const sending = async (site, flags = "") =>
  halves(await json(site, `backlog --deliveries${flags}`));

async function keyOf(site, tenant) {
  return (await site.api.createKey({ key: { tenant, permissions: ["READ"] } })).secret;
}

sharing("the outbox's backlog", BY_HAND, (test) => {
  test("an empty one is five plain values, and passes its checks", async (site) => {
    const { code, stdout } = await cli(site, "backlog --json --fail-over=1 --fail-age=0");
    assert.equal(code, 0);
    assert.equal(
      stdout,
      '{"waiting":0,"in_flight":0,"total":0,"oldest_undelivered_at":null,"oldest_age_seconds":0}\n',
    );
  });

  test("a stale claim is waiting, a live one in flight, and what is not due neither", async (site) => {
    const [stale, live] = await site.emitMany(4);
    await site.emit({ deliver_at: new Date(Date.now() + HOUR) });
    await claimEvents(site, [stale], { ago: "31 seconds" });
    await claimEvents(site, [live], { ago: "-1 hour" });
    await waitingSince(site, new Date("2020-01-02T03:04:05Z"), [live]);

    const { oldest_age_seconds, ...backlog } = await json(site, "backlog");
    const oldest_undelivered_at = "2020-01-02T03:04:05Z";
    assert.deepEqual(backlog, { waiting: 3, in_flight: 1, total: 4, oldest_undelivered_at });
    assertBetween(
      (Date.now() - Date.parse(oldest_undelivered_at)) / 1000 - oldest_age_seconds,
      0,
      60,
    );
    assert.match((await cli(site, "backlog")).stdout, /^waiting +3\nin_flight +1\ntotal +4\n/);
  });

  test("a limit that is reached exits 1, and still prints the backlog", async (site) => {
    const [first] = await site.emitMany(3);
    await waitingSince(site, ago(5 * MINUTE), [first]);

    const over = await cli(site, "backlog --json --fail-over=3");
    assert.deepEqual([over.code, JSON.parse(over.stdout).waiting], [1, 3]);
    assert.match(over.stderr, /3 waiting, and --fail-over is 3/);
    assert.equal(await exitCode(site, "backlog --fail-over=4"), 0);
    assert.equal(await exitCode(site, "backlog --fail-over=4 --fail-age=5m"), 1);
    assert.equal(await exitCode(site, "backlog --fail-age=1h"), 0);
  });

  test("a bad limit or key is not mistaken for a backlog", async (site) => {
    for (const flag of ["--fail-over=lots", "--fail-over=-1", "--fail-age=5"]) {
      const { code, stderr } = await cli(site, `backlog ${flag}`);
      assert.equal(code, 3);
      assert.ok(stderr.includes(`${flag.split("=")[0]}: `), stderr);
    }
    assert.equal(await exitCode(site, "backlog", { POSTERN_API_KEY: "wrong" }), 3);
  });
});

test("an unreachable server is not mistaken for a backlog", async (t) => {
  const site = await alone(t, { replicas: { sender: 0, sweeper: 0 } });
  await site.postern.replicas.admin[0].stop();
  for (const command of ["backlog --fail-over=1", "status"]) {
    const { code, stdout, stderr } = await cli(site, command);
    assert.deepEqual({ code, stdout }, { code: 3, stdout: "" });
    assert.match(stderr, /is unavailable/);
  }
});

test("a backlog covers what the key can see, or every environment when asked", async (t) => {
  const site = await alone(t, { ...BY_HAND, replicas: { sender: 0 } });
  const other = new Site(t, site.postern, "default-2", await site.postern.bootstrap("default-2"));
  const [acme, everyone] = [await site.hook(200, { tenant: "acme" }), await site.hook()];
  await other.hook();
  await site.emitMany(3, (n) => ({ tenant: n === 0 ? "acme" : "acme/2" }));
  await other.emitMany(10, { tenant: "acme" });
  const tenant = { POSTERN_API_KEY: await keyOf(site, "acme") };
  const totals = (command) =>
    Promise.all([
      json(site, command, tenant),
      json(site, `${command} --tenant acme`),
      json(site, command),
      json(site, `${command} --all-environments`),
    ]).then((all) => pluck(all, "total"));

  assert.deepEqual(await totals("backlog"), [1, 1, 3, 13]);
  await site.api.runPass();
  assert.deepEqual(await totals("backlog --deliveries"), [1, 1, 4, 14]);

  const confined = site.postern.client(tenant.POSTERN_API_KEY);
  await refused(confined.getBacklog({ all_environments: true }), "PERMISSION_DENIED");
  await refused(confined.getBacklog({ tenant: "acme/2" }), "PERMISSION_DENIED");
  await refused(confined.getDeliveryBacklog({ endpoint_id: everyone.id }), "NOT_FOUND");
  await refused(other.api.getDeliveryBacklog({ endpoint_id: acme.id }), "NOT_FOUND");
  await invalid(site.api.getBacklog({ tenant: "acme", all_environments: true }), /^all_env/);
});

test("stopped senders show as ready deliveries behind an empty outbox", async (t) => {
  const site = await alone(t, { replicas: { sender: 0 } });
  const hook = await site.hook();
  await site.emitMany(5);
  await hook.written(5);
  await ageDeliveries(site, "6 minutes");

  assert.equal(await exitCode(site, "backlog --fail-over=1"), 0);
  assert.deepEqual(await sending(site), { ready: 5, total: 5 });
  assert.equal(await exitCode(site, "backlog --deliveries --fail-over=5"), 1);
  assert.equal(await exitCode(site, "backlog --deliveries --fail-age=5m"), 1);
  const { code, stdout } = await cli(site, "status");
  assert.equal(code, 1);
  assert.match(stdout, /^sender +missing +never$/m);
  assert.match(stdout, /^Deliveries +5 ready, 0 in flight, 0 backing off, 0 held; oldest 6m/m);
  assert.match(
    stdout,
    /The sender is missing.*\nA delivery has been waiting for a sender or a listener for 6m/,
  );

  await site.postern.add("sender").start();
  await hook.settled(5);
  assert.deepEqual(await sending(site), { total: 0 });
  await until(async () => (await exitCode(site, "status")) === 0, "a healthy status");
});

sharing("customers' troubles page nobody", {}, (test) => {
  const LATER = { retry_delays: [duration(HOUR)] };

  async function assertQuiet(site, expected) {
    await ageDeliveries(site, "1 hour");
    assert.deepEqual(await sending(site), expected);
    assert.equal(await exitCode(site, "backlog --deliveries --fail-over=1 --fail-age=1s"), 0);
  }

  test("failed deliveries are backing off", async (site) => {
    const hook = await site.hook(500, { policy: LATER });
    await site.emitMany(3);
    await hook.attempted(3);
    await assertQuiet(site, { backing_off: 3, total: 3 });
  });

  test("an open breaker holds them", async (site) => {
    const hook = await site.hook(500, {
      policy: { ...LATER, breaker_threshold: 1, max_in_flight: 1 },
    });
    await site.emitMany(4);
    await hook.becomes((health) => health.circuit_opened_at);
    await assertQuiet(site, { held: 4, total: 4 });
  });

  test("a receiver that hangs holds what does not fit its window", async (site) => {
    const hook = await site.hook(HANG, { policy: { request_timeout: duration(55_000) } });
    await site.emitMany(10);
    await hook.received(4);
    await assertQuiet(site, { in_flight: 4, held: 6, total: 10 });
  });

  test("a rate limit holds them", async (site) => {
    const hook = await site.hook(200, { policy: { rate_limit: 0.01 } });
    await site.emitMany(3);
    await hook.settled(1);
    await assertQuiet(site, { held: 2, total: 2 });
  });

  test("a hold holds them", async (site) => {
    const hook = await site.hook();
    await site.api.createHold({ scope: "ENVIRONMENT" });
    await site.emitMany(2);
    await hook.written(2);
    await assertQuiet(site, { held: 2, total: 2 });
  });

  test("a pause holds them, and --endpoint tells their age", async (site) => {
    const [paused, idle] = [await site.hook(), await site.hook(200, { types: ["other"] })];
    await paused.pause();
    await site.emitMany(2);
    await paused.written(2);
    await assertQuiet(site, { held: 2, total: 2 });

    const { oldest_age_seconds } = await json(site, `backlog --endpoint ${paused.id}`);
    assertBetween(oldest_age_seconds, 3500, 3700);
    assert.equal(await exitCode(site, `backlog --endpoint ${paused.id} --fail-age=30m`), 1);
    assert.equal(await exitCode(site, `backlog --endpoint ${paused.id} --fail-over=2`), 1);
    assert.deepEqual(await sending(site, ` --endpoint ${idle.id}`), { total: 0 });
  });
});

test("status names whichever service has stopped", async (t) => {
  const site = await alone(t);
  const missing = async () =>
    pluck(
      (await site.api.getStatus()).services.filter((seen) => seen.missing),
      "service",
    );
  await until(async () => (await missing()).length === 0, "every service to be seen");
  assert.match((await cli(site, "status")).stdout, /Nothing needs attention/);

  await site.postern.replicas.relay[0].stop();
  await site.postern.replicas.sweeper[0].stop();
  await ageHeartbeats(site, "31 seconds");
  await until(async () => (await missing()).length === 2, "the others to be seen again");
  assert.deepEqual((await json(site, "status")).problems, [
    "The relay is missing. Events stay in the outbox.",
    "The sweeper is missing. Nothing is retried, rescued or pruned.",
  ]);
});

sharing("usage", {}, (test) => {
  const counts = ({ usage }) => usage.map((row) => Object.values(row).slice(1).join(" "));

  test("each event counts once, however often it is emitted or tried", async (site) => {
    const flaky = await site.hook(({ number }) => (number <= 3 ? 500 : 200));
    await site.hook(200, { tenant: "acme", types: ["paid"] });
    await site.emit({ tenant: "acme", type: "paid", idempotency_key: "once" });
    await site.emit({ tenant: "acme", type: "paid", idempotency_key: "once" });
    await site.emitMany(2, { tenant: "acme/2", type: "sent" });
    await site.emit({ type: "sent" });
    const [{ id }] = await flaky.settled(4);
    await site.api.retryDelivery({ id });
    await flaky.received(8);

    assert.deepEqual(counts(await site.api.listUsage()), [
      " sent 1 1",
      "acme paid 1 2",
      "acme/2 sent 2 2",
    ]);
    const confined = site.postern.client(await keyOf(site, "acme"));
    assert.deepEqual(counts(await confined.listUsage()), ["acme paid 1 2"]);
    await refused(confined.listUsage({ tenant: "acme/2" }), "PERMISSION_DENIED");
    assert.match(
      (await cli(site, "usage --type paid")).stdout,
      /^DAY .*\n[\d-]{10} +acme +paid +1 +2\n$/,
    );
  });

  test("a type pattern means what it does in every other filter", async (site) => {
    await recordUsage(site, {
      days: ["2099-01-01"],
      environments: [site.environment],
      tenants: [""],
      types: ["a_b", "a_b.x", "a_b.y", "axb.z", "postern.x"],
    });
    const types = async (type) => (await site.api.listUsage({ type })).usage.map((row) => row.type);
    assert.deepEqual(await types("a_b.*"), ["a_b.x", "a_b.y"]);
    assert.deepEqual(await types("*"), ["a_b", "a_b.x", "a_b.y", "axb.z"]);
    await invalid(site.api.listUsage({ type: "a*b" }), /^type: /);
  });

  test("pages of any size give each day, tenant and type once, in order", async (site) => {
    await recordUsage(site, {
      days: ["2099-01-01", "2099-01-02", "2099-03-01", "2099-03-02"],
      environments: ["", "-2", "2"].map((suffix) => site.environment + suffix),
      tenants: ["", "B", "a", "é"],
      types: ["x", "y"],
    });
    const expected = ["2099-01-02", "2099-03-01"].flatMap((day) =>
      ["", "B", "a", "é"].flatMap((tenant) => ["x", "y"].map((type) => `${day} ${tenant} ${type}`)),
    );
    for (const page_size of [1, 3, 8, 500]) {
      const request = { first_day: "2099-01-02", last_day: "2099-03-01", page_size };
      const seen = [];
      do {
        const page = await site.api.listUsage(request);
        seen.push(...page.usage.map(({ day, tenant, type }) => `${day} ${tenant} ${type}`));
        request.page_token = page.next_page_token;
      } while (request.page_token);
      assert.deepEqual(seen, expected);
    }
  });

  test("a bad filter is refused by name", async ({ api }) => {
    for (const first_day of ["yesterday", "2030-02-30", "31/01/2030", "99999-01-01"]) {
      await invalid(api.listUsage({ first_day }), /^first_day: /);
    }
    await invalid(
      api.listUsage({ first_day: "2030-01-02", last_day: "2030-01-01" }),
      /^last_day: /,
    );
    await invalid(api.listUsage({ page_token: "nonsense" }), /^page_token: /);
    await invalid(api.listUsage({ type: "a\0b" }), /^type: /);
  });
});
