import assert from "node:assert/strict";

import {
  createDatabase,
  HANG,
  startPgBouncer,
  startReceiver,
  test,
  until,
} from "../harness/index.js";
import { storedPayloads } from "../harness/storage/index.js";
import {
  alone,
  ascending,
  inTurn,
  numbers,
  payloadOf,
  pluck,
  range,
  sharing,
  Site,
  TWO_OF_EACH,
  verify,
} from "./support.js";

const PAYLOAD = '{"z":1, "a":1.10, "n":9007199254740993}';

sharing("a row becomes a webhook", {}, (test) => {
  test("a committed event arrives byte for byte, signed, and a rolled-back one never does", async (site) => {
    const hook = await site.hook(200, { tenant: "acme" });
    const session = await site.db.connect();
    await session.query("BEGIN");
    await site.emit({ tenant: "acme" }, session);
    await session.query("ROLLBACK; BEGIN; SAVEPOINT s");
    await site.emit({ tenant: "acme" }, session);
    await session.query("ROLLBACK TO s");
    const before = Date.now();
    const id = await site.emit({ type: "invoice.paid", payload: PAYLOAD, tenant: "acme" }, session);
    await site.roundTrip();
    assert.deepEqual(hook.requests, [], "nothing is sent before the commit");
    await session.query("COMMIT");

    const [delivery] = await hook.settled(1);
    await site.roundTrip();
    const [request, ...others] = hook.requests;
    assert.deepEqual(others, []);
    const { timestamp } = verify(hook.secret, request);
    assert.equal(
      request.text,
      `{"type":"invoice.paid","timestamp":"${timestamp}","event_id":"${id}",` +
        `"delivery_id":"${delivery.id}","sequence":1,"tenant":"acme","data":${PAYLOAD}}`,
    );
    assert.ok(before <= Date.parse(timestamp) && Date.parse(timestamp) <= request.at);
    assert.equal(request.method, "POST");
    assert.equal(request.headers["content-type"], "application/json");
    assert.equal(request.headers["webhook-id"], delivery.id);
    assert.match(`${id} ${delivery.id} ${hook.id}`, /^evt_\w+ dlv_\w+ ep_\w+$/);
    assert.equal(delivery.state, "DELIVERED");
    assert.equal(delivery.event_id, id);
    assert.deepEqual(pluck(delivery.attempts, "status_code"), [200]);
  });

  test("a 500 is retried until it succeeds, with the same id and bytes and a new signature", async (site) => {
    const script = inTurn({ status: 500, body: "not now" }, 500);
    const hook = await site.hook(script, {
      policy: { retry_delays: [{ seconds: 1 }, { nanos: 1e7 }] },
    });
    await site.emit({ payload: PAYLOAD });

    const [delivery] = await hook.settled(1);
    assert.equal(delivery.state, "DELIVERED");
    assert.deepEqual(pluck(delivery.attempts, "number"), [1, 2, 3]);
    assert.deepEqual(pluck(delivery.attempts, "status_code"), [500, 500, 200]);
    assert.equal(delivery.attempts[0].response.toString(), "not now");
    assert.match(delivery.attempts[0].error, /500/);
    assert.equal(delivery.attempts[2].error, "");
    const shown = await site.api.getDelivery({ id: delivery.id });
    for (const attempt of shown.attempts) {
      assert.ok(attempt.request_headers.splice(0).includes(`webhook-id: ${delivery.id}`));
    }
    assert.deepEqual(shown, {
      ...delivery,
      url: hook.receiver.url,
      request_body: hook.requests[0].text,
      attempts: delivery.attempts.map((attempt) => ({ ...attempt, url: hook.receiver.url })),
    });

    const [first, second] = hook.requests;
    assert.equal(hook.requests.length, 3);
    assert.equal(payloadOf(first), PAYLOAD);
    for (const request of hook.requests) {
      verify(hook.secret, request);
      assert.equal(request.headers["webhook-id"], delivery.id);
      assert.deepEqual(request.body, first.body);
    }
    assert.ok(+second.headers["webhook-timestamp"] > +first.headers["webhook-timestamp"]);
    assert.notEqual(second.headers["webhook-signature"], first.headers["webhook-signature"]);
  });

  test("an event that commits after later ones is delivered, and does not hold them up", async (site) => {
    const hook = await site.hook();
    const slow = await site.db.connect();
    await slow.query("BEGIN");
    await site.emit({ payload: '{"n":0}', tenant: "acme", ordering_key: "k" }, slow);
    await site.emit({ payload: '{"n":1}', tenant: "acme", ordering_key: "k" });
    await hook.received(1);
    await slow.query("COMMIT");
    assert.deepEqual(numbers(await hook.received(2)), [1, 0]);
  });

  test("an endpoint matches on tenant and on an exact type, a prefix or *", async (site) => {
    const events = [
      { tenant: "acme", type: "invoice.paid" },
      { tenant: "acme", type: "invoice.line.added" },
      { tenant: "acme", type: "invoices.paid" },
      { tenant: "acme", type: "invoice" },
      { tenant: "Acme", type: "invoice.paid" },
      { type: "invoice.paid" },
      { tenant: "acme", type: "aXb.c" },
    ];
    const expectations = [
      [{ tenant: "acme", types: ["invoice.paid"] }, [0]],
      [{ tenant: "acme", types: ["invoice.*"] }, [0, 1]],
      [{ tenant: "acme", types: ["invoice.*", "invoice.paid", "*"] }, [0, 1, 2, 3, 6]],
      [{ tenant: "acme", types: ["a_b.*"] }, []],
      [{ all_tenants: true, types: ["invoice.paid"] }, [0, 4, 5]],
    ];
    const hooks = await Promise.all(expectations.map(([fields]) => site.hook(200, fields)));
    const everything = await site.hook();
    await site.emitMany(events.length, (n) => events[n]);
    await everything.written(events.length);

    for (const [i, [, expected]] of expectations.entries()) {
      assert.equal((await hooks[i].settled(expected.length)).length, expected.length);
      assert.equal((await hooks[i].deliveries()).length, expected.length);
      assert.deepEqual(ascending(numbers(hooks[i].requests)), expected);
    }
  });
});

test("20,000 events reach 20 endpoints exactly once, gapless, within their tenant and environment", async (t) => {
  const [tenants, each] = [10, 1000];
  // The receivers share this process, which takes one new connection for each turn of its event
  // loop. On a busy machine a request can wait there for long, and a timeout would repeat it.
  const settings = { request_timeout: "5m", stranded_after: "10m" };
  const first = await alone(t, { replicas: TWO_OF_EACH, settings });
  const sites = [first, await Site.create(t, first.postern)];
  const hooks = await Promise.all(
    sites.map((site) =>
      Promise.all(range(tenants).map((i) => site.hook(200, { tenant: `t${i}` }))),
    ),
  );
  const inSql = async ({ db, environment }) => {
    const emit = `postern.emit('test.event', '{}', tenant => 't' || n % $2, environment => $3)`;
    const sql = `SELECT ${emit} AS id FROM generate_series(0, $1 - 1) n`;
    return pluck((await db.query(sql, [tenants * each, tenants, environment])).rows, "id");
  };
  const emitted = await Promise.all([
    inSql(sites[0]),
    sites[1].emitMany(tenants * each, (n) => ({ tenant: `t${n % tenants}` })),
  ]);
  await first.postern.drained(240_000);

  for (const [s, ids] of emitted.entries()) {
    for (const [i, hook] of hooks[s].entries()) {
      const bodies = hook.requests.map((request) => request.json);
      const own = ids.filter((_, n) => n % tenants === i);
      assert.deepEqual(pluck(bodies, "event_id").sort(), own.sort());
      assert.deepEqual(ascending(pluck(bodies, "sequence")), range(each, 1));
      verify(hook.secret, hook.requests.at(-1));
    }
  }
});

test("a sender killed in mid-request loses nothing, and the endpoint is not blamed", async (t) => {
  const site = await alone(t, { settings: { stranded_after: "3s", request_timeout: "2900ms" } });
  const [sender] = site.postern.replicas.sender;
  const hook = await site.hook(() => (sender.signal("SIGKILL"), HANG));
  await site.emit({ payload: PAYLOAD });
  await sender.process.exited;
  hook.receiver.answer = 200;
  await hook.pause();
  await sender.start();

  const [rescued] = await hook.attempted(1);
  assert.equal(rescued.attempts[0].status_code, 0);
  assert.notEqual(rescued.attempts[0].error, "");
  assert.equal((await hook.health()).consecutive_failures, 0);

  await hook.resume();
  const [delivery] = await hook.settled(1);
  assert.equal(delivery.state, "DELIVERED");
  const [lost, repeated] = hook.requests;
  assert.equal(repeated.headers["webhook-id"], lost.headers["webhook-id"]);
  assert.deepEqual(repeated.body, lost.body);
});

test("all of it works through PgBouncer in transaction mode", async (t) => {
  const db = await createDatabase(t);
  const database_url = await startPgBouncer(t, db.url);
  const site = await alone(t, { db, replicas: TWO_OF_EACH, settings: { database_url } });
  const receiver = await startReceiver(t, ({ number }) => (number % 50 === 1 ? 500 : 200));
  const { secret } = await site.postern.endpoint(receiver, { ordered: true });

  const host = await db.connect(database_url);
  await host.query("BEGIN");
  await site.emit({}, host);
  await host.query("ROLLBACK");
  const ids = await site.emitMany(300, (n) => ({ ordering_key: `k${n % 30}`, redact: ["/n"] }));
  for (let i = 0; i < 20; i++) ids.push(await site.emit({ idempotency_key: `i${i}` }, host));
  await site.postern.drained();

  const accepted = receiver.requests.filter(({ status }) => status === 200);
  assert.deepEqual(accepted.map((request) => verify(secret, request).event_id).sort(), ids.sort());
  await until(async () => {
    const payloads = await storedPayloads(site, ids);
    return payloads.length === ids.length && !payloads.some((payload) => /"n":\d/.test(payload));
  });
  for (const service of site.postern.services) {
    assert.doesNotMatch(service.log, /Z (error|critical) /);
  }
});
