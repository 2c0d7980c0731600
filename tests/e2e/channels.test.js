// Channels divide a tenant's events among its endpoints.

import assert from "node:assert/strict";

import { test } from "../harness/index.js";
import { beatAsFirstRelease } from "../harness/storage/index.js";
import { allOf, cli, cliError, EVER, finish, relayed, verdictOn } from "./history-support.js";
import { change, openPortal, SHOWN, tenant } from "./portal-support.js";
import { inbox, numberOf } from "./pull-support.js";
import { alone, ascending, invalid, numbers, pluck, range, refused, sharing } from "./support.js";
import { json } from "./upkeep-support.js";

const EVENT = { type: "test.event", payload: "{}", tenant };

const onChannels = (site, channels, fields) => site.hook(200, { tenant, channels, ...fields });

// Emits an event on each list of channels, and returns their ids.
const emitOn = (site, ...lists) =>
  site.emitMany(lists.length, (n) => ({ tenant, channels: lists[n] }));

// The events that an endpoint has been given a delivery of, once all have been relayed.
async function eventsOf(hook) {
  await relayed(hook.site);
  return pluck(await hook.deliveries(), "event_id").sort();
}

const sorted = (...ids) => ids.sort();

const inSql = (type) => (site, channels) =>
  site.db.value(
    `SELECT postern.emit('test.event', '{}'::${type}, $1::text[], $2, environment => $3)`,
    [channels, tenant, site.environment],
  );

// Each emits one event, and returns its id.
const WAYS_TO_EMIT = {
  "SQL with a text payload": inSql("text"),
  "SQL with a json payload": inSql("json"),
  "SQL with a jsonb payload": inSql("jsonb"),
  "SQL with a key": (site, channels) =>
    site.emit({ tenant, channels, idempotency_key: `on ${channels}`.slice(0, 255) }),
  Emit: async ({ api }, channels) => (await api.emit({ ...EVENT, channels })).event_id,
  EmitBatch: async (site, channels) => (await emitOn(site, channels))[0],
  async "the CLI"(site, channels) {
    const flags = channels.length > 0 ? ["--channels", channels.join()] : [];
    const { stdout } = await site.run(["emit", "test.event", "{}", "--tenant", tenant, ...flags]);
    return stdout.trim();
  },
};

const MOST = range(10).map((n) => `${n}aZ_.:/-`.padEnd(255, "x"));
const MISSPELT = /channels: each must be 1 to 255 of/;
const FAULTS = [
  [[...MOST, "more"], /channels: has more than 10/],
  ...["", "a b", "a,b", "é", "a.*", "x".repeat(256)].map((name) => [["fine", name], MISSPELT]),
];

sharing("channels", {}, (test) => {
  for (const [way, emit] of Object.entries(WAYS_TO_EMIT)) {
    test(`an event from ${way} reaches the endpoints that share a channel or have none`, async (site) => {
      const [open, warm, blue] = await Promise.all(
        [[], ["red", "pink"], ["blue"]].map((channels) => onChannels(site, channels)),
      );
      const ids = [];
      for (const channels of [[], ["red"], ["pink", "blue", "red"], ["RED", "re"]])
        ids.push(await emit(site, channels));

      assert.deepEqual(await eventsOf(open), sorted(...ids));
      assert.deepEqual(await eventsOf(warm), sorted(ids[1], ids[2]));
      assert.deepEqual(await eventsOf(blue), [ids[2]]);
      assert.equal((await blue.received(1))[0].json.event_id, ids[2]);
      assert.deepEqual((await site.api.getEvent({ id: ids[2] })).channels, ["pink", "blue", "red"]);
    });
  }

  test("a shared channel does not make up for another tenant, type or payload", async (site) => {
    const filters = [{ pointer: "/n", equals: "0" }];
    const hook = await onChannels(site, ["red"], { types: ["test.*"], filters });
    const everyones = await site.hook(200, { channels: ["red"] });
    const wanted = { tenant, channels: ["red"], payload: '{"n":0}' };
    const ids = [];
    for (const other of [{}, { tenant: "globex" }, { type: "other" }, { payload: "{}" }])
      ids.push(await site.emit({ ...wanted, ...other }));
    await site.emit({ ...wanted, channels: null });

    assert.deepEqual(await eventsOf(hook), [ids[0]]);
    assert.deepEqual(await eventsOf(everyones), sorted(...ids));
  });

  test("emit() with channels keeps each of its other arguments", async (site) => {
    const given = {
      tenant,
      channels: ["red"],
      idempotency_key: "once",
      redact: ["/a"],
      traceparent: "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01",
      expires_at: new Date("2999-01-01Z"),
    };
    for (const type of ["text", "json", "jsonb"]) {
      for (const more of [{ ordering_key: "k" }, { deliver_at: new Date("2998-01-01Z") }]) {
        const named = { ...given, ...more, idempotency_key: `${type} ${Object.keys(more)}` };
        const list = Object.keys(named).map((name, i) => `${name} => $${i + 2}`);
        const id = await site.db.value(
          `SELECT postern.emit('a', '{}'::${type}, environment => $1, ${list})`,
          [site.environment, ...Object.values(named)],
        );
        const event = await site.api.getEvent({ id });
        for (const [name, value] of Object.entries(named)) {
          const stored = value instanceof Date ? new Date(event[name].seconds * 1000) : event[name];
          assert.deepEqual(stored, value, `${type}: ${name}`);
        }
      }
    }
  });

  test("a pull endpoint claims only its channels' events, in order", async (site) => {
    const box = await inbox(site, { tenant, channels: ["red"] });
    await emitOn(site, ["red"], ["blue"], [], ["blue", "red"]);
    await relayed(site);
    assert.deepEqual((await box.take(2)).map(numberOf), [0, 3]);
    assert.deepEqual(await box.claim(), []);
  });

  test("an endpoint keeps its types while its channels come, change and go", async (site) => {
    const hook = await onChannels(site, [], { types: ["test.*"] });
    const expected = [];
    for (const [channels, heard] of [
      [["red"], [0]],
      [["blue"], [1]],
      [[], [0, 1, 2]],
    ]) {
      await hook.update({ channels });
      await hook.pause();
      const { types, channels: stored } = await hook.resume();
      assert.deepEqual([types, stored], [["test.*"], channels]);
      const ids = await emitOn(site, ["red"], ["blue"], []);
      await site.emit({ tenant, type: "other", channels });
      expected.push(...heard.map((n) => ids[n]));
      assert.deepEqual(await eventsOf(hook), sorted(...expected));
    }
  });

  test("an endpoint with channels consumes its types, and gets a test event", async (site) => {
    const hook = await onChannels(site, ["red"], { types: ["test.*"] });
    await site.api.setType({ type: { name: "test.event" } });
    const { types } = await site.api.listTypes({ with_use: true });
    assert.deepEqual(pluck(types, "name"), ["test.event"]);
    assert.equal(types[0].use.consumer_count, 1);
    await site.api.sendTestEvent({ endpoint_id: hook.id });
    assert.equal((await hook.received(1))[0].json.type, "postern.endpoint.test");
  });

  test("explain names the channels that an event lacks", async (site) => {
    const hook = await onChannels(site, ["red", "pink"]);
    for (const id of await emitOn(site, ["blue"], [])) {
      await relayed(site);
      assert.match((await verdictOn(hook, id, "OTHER_CHANNEL")).detail, /red, pink/);
      assert.match((await cli(site, `events explain ${id}`)).stdout, /red, pink/);
    }
  });

  test("a backfill brings only the endpoint's channels", async (site) => {
    await emitOn(site, ["red"], ["blue"], [], ["blue", "red"]);
    await relayed(site);
    const hook = await onChannels(site, ["red"]);
    const backfill = () => finish(site.api.backfillEndpoint, { endpoint_id: hook.id, since: EVER });
    await backfill();
    assert.equal((await hook.deliveries()).length, 2);
    assert.deepEqual(ascending(numbers(await hook.received(2))), [0, 3]);

    await hook.update({ channels: ["blue"] });
    await backfill();
    assert.equal((await hook.deliveries()).length, 3);
    assert.equal(numbers(await hook.received(3))[2], 1);
  });

  test("events are listed by channel, page by page", async (site) => {
    const ids = [];
    for (const channels of [["red"], ["blue"], [], ["blue", "red"], ["redder"]])
      ids.push(await site.emit({ tenant, channels }));
    await site.emit({ tenant: "globex", channels: ["red"] });
    const expected = [ids[3], ids[0]];

    const confined = await site.clientWith(["READ"], tenant);
    const listed = await allOf(confined.listEvents, { channel: "red", page_size: 1 });
    assert.deepEqual(pluck(listed, "id"), expected);
    const { events } = await json(site, `events list --channel red --tenant ${tenant}`);
    assert.deepEqual(pluck(events, "id"), expected);
    await invalid(site.api.listEvents({ channel: "a b" }), /^channel: /);
  });

  test("an export carries channels, and an import changes them", async (site) => {
    const { api } = site;
    const { id } = await onChannels(site, ["red"], { types: ["a.*"] });
    const [exported] = (await api.exportEndpoints()).endpoints;
    assert.deepEqual([exported.types, exported.channels], [["a.*"], ["red"]]);
    const outcomeOf = async (fields) =>
      (await api.importEndpoints({ endpoints: [{ ...exported, ...fields }] })).results[0];

    assert.equal((await outcomeOf({})).outcome, "UNCHANGED");
    const copy = await outcomeOf({ id: "", external_id: "copy" });
    assert.deepEqual((await api.getEndpoint({ id: copy.id })).channels, ["red"]);
    assert.equal((await outcomeOf({ channels: ["blue"] })).outcome, "UPDATED");
    assert.deepEqual((await api.getEndpoint({ id })).channels, ["blue"]);
  });

  test("a file from before channels does not lift them", async (site) => {
    const hook = await onChannels(site, []);
    const { endpoints } = await site.api.exportEndpoints();
    await hook.update({ channels: ["red"] });
    await site.api.importEndpoints({ endpoints });
    assert.deepEqual((await site.api.getEndpoint({ id: hook.id })).channels, ["red"]);
  });

  test("the CLI sets and clears an endpoint's channels", async (site) => {
    const create = ["endpoints", "create", "--kind", "pull", "--types", "*", "--tenant", tenant];
    const { stdout } = await site.run([...create, "--channels", "red, blue", "--json"]);
    const { id, channels } = JSON.parse(stdout);
    assert.deepEqual(channels, ["red", "blue"]);
    assert.deepEqual((await json(site, `endpoints update ${id} --channels a`)).channels, ["a"]);
    assert.match(await cliError(site, `endpoints update ${id} --channels a*`), MISSPELT);
    assert.deepEqual((await json(site, `endpoints update ${id} --reset channels`)).channels, []);
  });

  test("a portal can neither set channels nor lose them", async (site) => {
    const portal = await openPortal(site);
    const hook = await onChannels(site, ["red"]);
    await refused(change(portal, hook, { channels: [] }), "PERMISSION_DENIED", /^channels: /);
    await refused(onChannels(portal, ["blue"]), "PERMISSION_DENIED", /^channels: /);
    await change(portal, hook, { types: [SHOWN.type] });
    const id = await site.emit({ ...SHOWN, channels: ["red"] });
    await site.emit(SHOWN);
    assert.deepEqual(await eventsOf(hook), [id]);
  });

  test("SQL, the RPCs and endpoints have the same limits", async (site) => {
    const { api } = site;
    const hook = await onChannels(site, MOST);
    for (const [channels, message] of FAULTS) {
      await assert.rejects(site.emit({ channels }), { code: "22023", message });
      await invalid(api.emit({ ...EVENT, channels }), message);
      await invalid(api.emitBatch({ events: [EVENT, { ...EVENT, channels }] }), message);
      await invalid(hook.update({ channels }), message);
    }
    await assert.rejects(site.emit({ channels: [null] }), { code: "22023", message: MISSPELT });
    const stream = { kind: "AUDIT_STREAM", types: [] };
    await invalid(onChannels(site, ["red"], stream), /^channels: /);

    const ids = [await site.emit({ tenant, channels: MOST }), ...(await emitOn(site, MOST))];
    assert.deepEqual(pluck(await allOf(api.listEvents), "id").sort(), sorted(...ids));
    assert.deepEqual(await eventsOf(hook), sorted(...ids));
  });

  test("a call without channels is not ambiguous, however many arguments it has", async (site) => {
    const values = [tenant, "", "k", null, "2999-01-01Z", "{/a}", null, site.environment];
    const session = await site.db.begin();
    for (const payload of ["'{}'", "'{}'::text", "'{}'::json", "'{}'::jsonb"]) {
      for (const count of range(values.length + 1)) {
        const emit = (rest, params) =>
          session.query(`SELECT postern.emit(${["'a'", payload, ...rest]})`, params);
        const places = range(count, 1).map((n) => `$${n}`);
        await emit(places, values.slice(0, count));
        await emit(Array(count).fill("NULL"));
      }
    }
    await session.query("ROLLBACK");
  });
});

test("channels and a tenant's limit wait for the earlier release, and status lists them", async (t) => {
  const site = await alone(t, { replicas: { relay: 0, sender: 0, sweeper: 0 } });
  const { api } = site;
  const limit = (id, rate_limit) => api.setTenant({ tenant: { id, rate_limit } });
  const losses = async () => (await api.getStatus()).after_rollback;
  assert.deepEqual(await losses(), []);
  const hook = await onChannels(site, ["red"]);
  await limit(tenant, 5);
  assert.deepEqual(await losses(), [
    "Deliveries to an endpoint with channels would not be written (1 in use).",
    "Tenants' rate limits would not apply.",
  ]);

  await beatAsFirstRelease(site, "relay");
  const tooSoon = (call) => refused(call, "FAILED_PRECONDITION", /every service to be upgraded/);
  await tooSoon(onChannels(site, ["blue"]));
  await tooSoon(inbox(site, { channels: ["blue"] }));
  await tooSoon(limit("globex", 5));
  await refused(api.getTenant({ id: "globex" }), "NOT_FOUND");

  await limit("globex", 0);
  await limit(tenant, 0);
  await hook.update({ channels: [] });
  assert.deepEqual(await losses(), []);
});
