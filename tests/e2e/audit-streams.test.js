// Streaming the audit log to a SIEM.

import assert from "node:assert/strict";

import { duration, startReceiver, test, until } from "../harness/index.js";
import { ageDeliveries, ageFailures } from "../harness/storage/index.js";
import {
  accepted,
  append,
  entriesIn,
  entriesOf,
  ENTRY,
  parseLines,
  PERSONAL,
  SCOPE,
  stored,
  stream,
  STREAM,
  through,
} from "./audit-support.js";
import { allOf, finish } from "./history-support.js";
import {
  alone,
  Hook,
  invalid,
  pluck,
  range,
  refused,
  sharing,
  Site,
  tablesHolding,
  TWO_OF_EACH,
  verify,
} from "./support.js";

const HEC = { audit_format: "SPLUNK_HEC" };
const PERSISTENT = { policy: { breaker_threshold: 0 } };

function assertUnbroken(entries, count) {
  assert.deepEqual(pluck(entries, "sequence"), range(count, 1));
  assert.deepEqual(pluck(entries, "previous_hash"), [
    "0".repeat(64),
    ...pluck(entries.slice(0, -1), "hash"),
  ]);
}

sharing("an audit stream", { replicas: TWO_OF_EACH }, (test) => {
  test("is sent signed JSON with each entry's fields, and no events", async (site) => {
    const occurred_at = { seconds: 1e9, nanos: 123_456_000 };
    const [entry] = await append(site, 1, { occurred_at, idempotency_key: '"once"' });
    const [hook, ordinary] = [await stream(site), await site.hook()];
    await site.emit();
    const [sent] = await through(hook, entry);
    assert.deepEqual(sent, {
      ...ENTRY,
      ...PERSONAL,
      context: JSON.parse(PERSONAL.context),
      environment: site.environment,
      sequence: 1,
      hash: entry.hash,
      previous_hash: entry.previous_hash,
      recorded_at: sent.recorded_at,
      occurred_at: "2001-09-09T01:46:40.123456Z",
      recorded_by: entry.recorded_by,
      idempotency_key: '"once"',
    });
    assert.equal(Math.floor(Date.parse(sent.recorded_at) / 1000), entry.recorded_at.seconds);

    await ordinary.settled(1);
    await site.roundTrip();
    for (const request of hook.requests) {
      assert.equal(verify(hook.secret, request).type, "postern.audit.entries");
    }
    assert.equal((await ordinary.deliveries()).length, 1);
  });

  test("gets the past and the future in order and in batches, despite failures", async (site) => {
    await append(site, 1200);
    const hook = await stream(site, ({ number }) => (number % 3 ? 200 : 500), PERSISTENT);
    await Promise.all(range(20).map(() => append(site, 5)));
    const [last] = await append(site, 1);
    assertUnbroken(await through(hook, last), 1301);

    const batches = accepted(hook).map(entriesIn);
    for (const batch of batches) assert.equal(new Set(pluck(batch, "scope")).size, 1);
    assert.equal(Math.max(...pluck(batches, "length")), 500);
  });

  test("cuts a batch of large entries short", async (site) => {
    const appended = await append(site, 80, { context: JSON.stringify("x".repeat(16_000)) });
    const hook = await stream(site);
    assertUnbroken(await through(hook, appended.at(-1)), 80);
    for (const { body } of hook.requests) assert.ok(body.length < 550 << 10, `${body.length}`);
  });

  test("holds a chain behind a batch that fails, and lets other chains by", async (site) => {
    await append(site, 1);
    const refuse = (request) => (entriesIn(request)[0].scope === SCOPE ? 500 : 200);
    const hook = await stream(site, refuse, PERSISTENT);
    await hook.having(1, ({ state }) => state === "FAILED");
    const [held, free] = await append(site, 2, (n) => ({ scope: [SCOPE, "tenant:b"][n] }));
    await through(hook, free);
    await site.roundTrip();
    assert.ok(!hook.requests.some(({ text }) => text.includes(held.hash)));
    hook.receiver.answer = 200;
    assertUnbroken(await through(hook, held), 2);
  });

  test("of a tenant sees its chain alone, and any other its environment's", async (site) => {
    const other = await Site.create(site.t, site.postern);
    await append(other, 1);
    const api = await site.clientWith(["MANAGE_ENDPOINTS", "READ_AUDIT"], "acme");
    const receiver = await startReceiver(site.t);
    const endpoint = await site.postern.endpoint(receiver, { ...STREAM, tenant: "acme" }, api);
    const [own, whole] = [new Hook(site, endpoint, receiver), await stream(site)];
    const scopes = ["environment", "platform", "tenant:acm", "tenant:acme2", "tenant:~é", SCOPE];
    const appended = await append(site, scopes.length, (n) => ({ scope: scopes[n] }));
    for (const entry of appended) await through(whole, entry);
    await through(own, appended.at(-1));
    await site.roundTrip();

    const hashes = (entries) => pluck(entries, "hash").sort();
    const sent = ({ requests }) => hashes(requests.flatMap(entriesIn));
    assert.deepEqual(sent(own), hashes(await entriesOf(site)));
    assert.deepEqual(sent(whole), hashes(await allOf(site.api.listAuditEntries)));
  });

  test("cannot be made or changed without READ_AUDIT, or be asked for a range", async (site) => {
    const hook = await stream(site, 200, { tenant: "acme" });
    const api = await site.clientWith(["MANAGE_ENDPOINTS"]);
    const portal = site.postern.client((await site.api.createPortalLink({ tenant: "acme" })).token);
    const { url } = hook.receiver;
    const denied = { status: /^(PERMISSION_DENIED|NOT_FOUND)$/ };
    for (const caller of [api, portal]) {
      const create = site.postern.endpoint({ url }, { ...STREAM, tenant: "acme" }, caller);
      await refused(create, "PERMISSION_DENIED");
      for (const stop of [caller.pauseEndpoint, caller.disableEndpoint, caller.deleteEndpoint]) {
        await assert.rejects(stop({ id: hook.id }), denied);
      }
      await assert.rejects(
        caller.updateEndpoint({
          endpoint: { id: hook.id, url: `${url}/other` },
          update_mask: { paths: ["url"] },
        }),
        denied,
      );
    }
    const importer = await site.clientWith(["MANAGE_ENDPOINTS", "OPERATE"]);
    for (const named of [{ id: hook.id }, { external_id: "new" }]) {
      const endpoints = [{ ...STREAM, ...named, url: `${url}/other`, tenant: "acme" }];
      const answer = await importer.importEndpoints({ endpoints }).catch((error) => error.details);
      assert.match(JSON.stringify(answer), /READ_AUDIT/);
    }
    const event = { type: "postern.audit.entries", payload: '{"scope":"environment","last":9}' };
    await invalid(site.api.emit({ ...event, tenant: "acme" }), /type: /);
    await assert.rejects(site.emit({ ...event, tenant: "acme" }), /type/);
  });

  test("refuses settings that make no sense for it", async (site) => {
    await invalid(stream(site, 200, { types: ["*"] }), /types: /);
    await invalid(stream(site, 200, { policy: { max_attempts: 1 } }), /max_attempts/);
    await invalid(stream(site, 200, { policy: { give_up_after: duration(6e7) } }), /give_up_after/);
    await invalid(stream(site, 200, { policy: { retry_delays: [duration(50)] } }), /retry_delays/);
    await invalid(site.hook(200, HEC), /audit_format: /);
    await invalid((await stream(site)).update(HEC), /audit_format/);
  });

  test("does not send what was erased while it waited", async (site) => {
    const [entry] = await append(site, 1);
    const hook = await stream(site, 500, PERSISTENT);
    await until(() => hook.requests.some(({ text }) => text.includes(PERSONAL.actor_label)));
    await site.api.eraseAuditSubject({ subject: ENTRY.actor });
    // A request that was leased before the erasure may still be on its way.
    const seen = hook.requests.length;
    const attempts = () =>
      hook.requests.slice(seen).filter(({ text }) => text.includes(entry.hash));
    await until(() => attempts().length > 0);
    hook.receiver.answer = 200;

    const [sent] = await through(hook, entry);
    assert.deepEqual(sent.erased, ["actor_label", "ip", "context"]);
    assert.deepEqual(
      Object.keys(PERSONAL).filter((field) => field in sent),
      ["target_label"],
    );
  });

  test("misses nothing that was appended while it was paused or disabled", async (site) => {
    const hook = await stream(site);
    let count = 0;
    for (const stop of [site.api.pauseEndpoint, site.api.disableEndpoint]) {
      await stop({ id: hook.id });
      const [entry] = await append(site, 1);
      await site.roundTrip();
      assert.ok(!hook.requests.some(({ text }) => text.includes(entry.hash)));
      await hook.resume();
      assertUnbroken(await through(hook, entry), ++count);
    }
  });

  test("keeps its batches when unsent work is discarded", async (site) => {
    const [entry] = await append(site, 1);
    const hook = await stream(site, 200, { tenant: "acme" });
    await through(hook, entry);
    await hook.pause();
    const [held] = await append(site, 1);
    await hook.having(1, ({ state }) => state === "PENDING");
    const discarded = await finish(site.api.discardUnsent, { all: true, confirm: true });
    assert.deepEqual(discarded, {});
    await hook.resume();
    const sent = await through(hook, held);
    assertUnbroken(sent, sent.length);
  });

  test("goes on past a deleted entry, whose gap the receiver can see", async (site) => {
    const appended = await append(site, 3);
    await stored(site).deleteEntry(2);
    const sent = await through(await stream(site), appended[2]);
    assert.deepEqual(pluck(sent, "sequence"), [1, 3]);
    assert.equal(sent[1].previous_hash, appended[1].hash);
  });

  test("for Splunk sends the collector's events, with its token", async (site) => {
    const times = [
      { seconds: 1e9, nanos: 7_900_000 },
      { seconds: 2e9, nanos: 0 },
    ];
    const contexts = ['{"a":1}', '{\n  "pretty": true\r\n}\n'];
    const appended = await append(site, 2, (n) => ({
      occurred_at: times[n],
      context: contexts[n],
    }));
    const receiver = await startReceiver(site.t, {
      status: 200,
      body: '{"text":"Success","code":0}',
    });
    const url = new URL("/services/collector/event", receiver.url).href;
    await site.run([
      ..."endpoints create --kind audit-stream --audit-format splunk-hec --all-tenants".split(" "),
      ...["--url", url, "--header", "Authorization: Splunk 1234"],
    ]);
    const request = await until(() => receiver.requests.find(({ text }) => text.includes(SCOPE)));
    assert.equal(`${request.method} ${request.path}`, "POST /services/collector/event");
    assert.equal(request.headers.authorization, "Splunk 1234");

    // The collector takes objects one after another, with or without white space between them.
    const events = request.text.split(/(?={"time":)/).map((text) => JSON.parse(text));
    const plain = await through(await stream(site), appended[1]);
    const metadata = { source: "postern", sourcetype: "postern:audit" };
    assert.deepEqual(events, [
      { time: 1_000_000_000.007, ...metadata, event: plain[0] },
      { time: 2_000_000_000, ...metadata, event: plain[1] },
    ]);
  });

  test("for Splunk gets a test event in the collector's format too", async (site) => {
    const hook = await stream(site, 200, HEC);
    const { id } = await site.api.sendTestEvent({ endpoint_id: hook.id });
    await until(() => hook.requests.some(({ headers }) => headers["webhook-id"] === id));
    for (const { text } of await hook.received(2)) {
      assert.notDeepEqual(parseLines(text), []);
      for (const event of parseLines(text)) {
        assert.deepEqual(Object.keys(event), ["time", "source", "sourcetype", "event"]);
      }
    }
  });
});

test("a stream never exhausts, whatever the answers and the installation's limits", async (t) => {
  const settings = { max_attempts: 2, breaker_threshold: 0 };
  const site = await alone(t, { settings });
  const [entry] = await append(site, 1);
  const statuses = [500, 400, 401, 404, 410];
  const hooks = await Promise.all(statuses.map((it) => stream(site, it, { tenant: "acme" })));
  const gone = hooks.at(-1);
  await gone.becomes((health) => health.gone);
  for (const hook of hooks.slice(0, -1)) await hook.attempted(1, 4);

  for (const hook of hooks) await ageFailures(site, hook, "1 year");
  await ageDeliveries(site, "1 year");
  await site.api.runChore({ name: "give_up" });
  await site.run(["prune"]);
  for (const hook of hooks) hook.receiver.answer = 200;
  await site.api.resetEndpointHealth({ id: gone.id });
  for (const hook of hooks) assert.equal((await through(hook, entry))[0].hash, entry.hash);
  assert.deepEqual(await allOf(site.api.listDeliveries, { states: ["EXHAUSTED"] }), []);
});

test("streaming leaves no readable personal field, though the receiver repeats it", async (t) => {
  const site = await alone(t);
  const { postern, api } = site;
  await append(site, 1);
  const echo = (status) => (request) => ({ status, body: JSON.stringify(PERSONAL) + request.text });
  const hooks = [
    await stream(site, echo(500), { tenant: "acme", ...PERSISTENT }),
    await stream(site, echo(200), { tenant: "acme", ...HEC }),
  ];
  const shown = [];
  for (const hook of hooks) {
    const [{ id, event_id }] = await hook.attempted(1);
    assert.ok(hook.requests[0].text.includes(PERSONAL.ip));
    const event = await api.getEvent({ id: event_id });
    assert.deepEqual(Object.keys(JSON.parse(event.payload)), ["scope", "first", "last"]);
    const { attempts, request_body } = await api.getDelivery({ id });
    shown.push(request_body, ...pluck(attempts, "response"));
  }
  const logs = pluck(postern.services, "log");
  for (const text of [PERSONAL.actor_label, PERSONAL.target_label, PERSONAL.ip, "analytical"]) {
    assert.deepEqual(await tablesHolding(postern, text), []);
    assert.ok(![...shown, ...logs].join().includes(text), text);
  }
});

test("a chain that the receiver refuses keeps no other from a stream", async (t) => {
  const site = await alone(t);
  const picky = ({ text }) => (text.includes("tenant:bad") ? 400 : 200);
  const hook = await stream(site, picky, PERSISTENT);
  for (let batches = 0; batches < 70; batches++) {
    await append(site, 1, { scope: "tenant:bad" });
    await site.api.runChore({ name: "audit_streams" });
  }
  assertUnbroken(await through(hook, (await append(site, 3)).at(-1)), 3);
  assert.ok((await site.api.getDeliveryBacklog({ endpoint_id: hook.id })).total < 70);
});
