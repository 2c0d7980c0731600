import assert from "node:assert/strict";

import { binary, duration, Process, test, until } from "../harness/index.js";
import { countStored, holdEventLock, markBlanked } from "../harness/storage/index.js";
import {
  allOf,
  asTenant,
  cli,
  cliError,
  EVER,
  finish,
  PATIENT,
  racing,
  relayed,
} from "./history-support.js";
import {
  ago,
  alone,
  HOUR,
  invalid,
  numbers,
  pluck,
  range,
  refused,
  sharing,
  verify,
} from "./support.js";

const backfill = ({ site, id }, fields) =>
  finish(site.api.backfillEndpoint, { endpoint_id: id, since: EVER, ...fields });

sharing("backfill", {}, (test) => {
  test("an endpoint gets what it subscribes to and never had, oldest first", async (site) => {
    const keeper = await site.hook(200, { tenant: "acme" });
    await site.api.sendTestEvent({ endpoint_id: keeper.id });
    const fields = (n) => ({ tenant: n === 1 ? "other" : "acme", type: n === 2 ? "y" : "x.a" });
    for (const n of range(5)) {
      await site.emit({ ...fields(n), payload: `{"n":${n}}`, ordering_key: "k" });
    }
    await site.emit({ ...fields(), redact: ["/otp"] });
    await site.emit({ ...fields(), expires_at: ago(HOUR) });
    await site.emit({ ...fields(), deliver_at: new Date(Date.now() + HOUR) });
    await keeper.settled(7);
    const hook = await site.hook(200, {
      tenant: "acme",
      types: ["x.*", "postern.*"],
      ordered: true,
    });
    await site.emit({ ...fields(), payload: '{"n":99}' });
    await hook.settled(1);

    const counts = { created: 3, skipped_blanked: 1, skipped_expired: 1 };
    assert.deepEqual(await backfill(hook, { dry_run: true }), counts);
    assert.deepEqual(await backfill(hook), counts);
    assert.deepEqual(pluck(await hook.settled(4), "sequence"), [1, 2, 3, 4]);
    assert.deepEqual(numbers(hook.requests), [99, 0, 3, 4]);
    assert.equal((await backfill(hook)).created, undefined);

    const usage = await allOf(site.api.listUsage, { tenant: "acme" });
    assert.equal(
      pluck(usage, "deliveries").reduce((a, b) => a + b),
      7 + 4,
    );
  });

  test("two at once write each delivery once, with no gap in the sequence", async (site) => {
    await site.emitMany(2200, { tenant: "acme" });
    await relayed(site);
    const hook = await site.hook(200, { tenant: "acme" });
    await hook.pause();
    const [first, second] = await Promise.all([backfill(hook), backfill(hook)]);
    assert.equal((first.created ?? 0) + (second.created ?? 0), 2200);
    assert.deepEqual(pluck(await hook.deliveries(), "sequence"), range(2200, 1));
  });

  test("an event that is blanked during a step is left out of it", async (site) => {
    const ids = await site.emitMany(2);
    await relayed(site);
    const hook = await site.hook();
    const blank = (rival) => markBlanked(rival, ids[0]);
    const counts = await racing(site, blank, () => backfill(hook));
    assert.deepEqual(counts, { created: 1, skipped_blanked: 1 });
    const [{ event_id, sequence }] = await hook.settled(1);
    assert.deepEqual([event_id, sequence], [ids[1], 1]);
  });

  test("Ctrl-C stops the command between steps, and says how to carry on", async (site) => {
    const ids = await site.emitMany(1500, { tenant: "acme" });
    await relayed(site);
    const hook = await site.hook(200, { tenant: "acme" });
    await hook.pause();
    const rival = await holdEventLock(site, ids[0]);
    const line = `endpoints backfill ${hook.id} --since 1h`;
    const env = { ...site.postern.env, POSTERN_API_KEY: site.key };
    const command = new Process(binary("postern"), line.split(" "), { env });
    site.t.after(() => command.kill());
    await site.db.blockedBy(rival);
    command.signal("SIGINT");
    await rival.query("COMMIT");

    const [, token] = await command.logged(/interrupted; so far: created 1000;.* --resume (\S+)\n/);
    assert.match((await cli(site, `${line} --resume ${token}`)).stdout, /^created +500\n/);
  });

  test("it needs a start, and an endpoint that deliveries may be written for", async (site) => {
    const hook = await site.hook();
    await invalid(site.api.backfillEndpoint({ endpoint_id: hook.id }), /^since: /);
    await invalid(site.api.backfillEndpoint({ since: EVER }), /^endpoint_id: /);
    await site.api.disableEndpoint({ id: hook.id });
    await refused(backfill(hook), "FAILED_PRECONDITION", /disabled/);
    await refused(site.api.sendTestEvent({ endpoint_id: hook.id }), "FAILED_PRECONDITION");
  });

  test("a test event is signed and goes to one endpoint, whatever its types", async (site) => {
    const bystander = await site.hook(200, { types: ["*", "postern.*"] });
    const hook = await site.hook(200, { tenant: "acme", types: ["invoice.paid"] });
    const delivery = JSON.parse((await cli(site, `endpoints test ${hook.id} --json`)).stdout);
    assert.equal(delivery.state, "DELIVERED");
    const { type, tenant, data } = verify(hook.secret, hook.requests[0]);
    assert.deepEqual(
      [type, tenant, data],
      ["postern.endpoint.test", "acme", { endpoint_id: hook.id }],
    );
    await site.roundTrip();
    assert.deepEqual(await bystander.deliveries(), []);
  });

  test("a test that does not arrive fails and says why", async (site) => {
    const hook = await site.hook(404, { policy: PATIENT });
    assert.match(await cliError(site, `endpoints test ${hook.id}`), /not arrived: .*HTTP 404/);
    await hook.pause();
    assert.match(await cliError(site, `endpoints test ${hook.id}`), /not arrived: .*paused/);
    assert.match(
      (await cli(site, `endpoints test ${hook.id} --wait off`)).stdout,
      /state +pending/,
    );
  });
});

test("hundreds of breakers are reset by filter, and what they held goes out", async (t) => {
  const site = await alone(t);
  const policy = { breaker_threshold: 1, breaker_cooldown: duration(HOUR) };
  const outage = await site.hook(503, { tenant: "acme", policy });
  await Promise.all(
    range(249).map(() => site.postern.endpoint(outage.receiver, { tenant: "acme", policy })),
  );
  const others = [
    await site.hook(500, { tenant: "acme", policy, internal: true }),
    await site.hook(410, { tenant: "acme", policy }),
    await site.hook(500, { policy }),
  ];
  await site.hook(200, { tenant: "acme" });
  await site.emit({ tenant: "acme" });
  await until(async () => (await countStored(site, "failedAttempts"))[0] === 253);

  const count = (filter, api = site.api) => finish(api.resetHealth, { ...filter, dry_run: true });
  assert.deepEqual(await count({}), { reset: 252, skipped_gone: 1 });
  assert.deepEqual(await count({ tenant: "acme", include_gone: true }), { reset: 252 });
  assert.deepEqual(await count({ include_gone: true }, await asTenant(site, "acme")), {
    reset: 251,
  });
  assert.deepEqual(await count({ until: { seconds: 1 } }), {});

  outage.receiver.answer = 200;
  const { stdout } = await cli(site, "endpoints reset-health-all --error 503 --since 1h");
  assert.match(stdout, /^reset +250\n/);
  await outage.received(500);
  for (const hook of others) assert.equal((await hook.health()).consecutive_failures, 1);
});
