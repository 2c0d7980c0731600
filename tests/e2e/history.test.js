import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";

import { test, timestamp, until } from "../harness/index.js";
import { countEventReads, pruneEvent, relayedEvents } from "../harness/storage/index.js";
import {
  allOf,
  asTenant,
  cli,
  cliError,
  EVER,
  ONCE,
  pagesOf,
  PATIENT,
  relayed,
} from "./history-support.js";
import { alone, HOUR, invalid, pluck, range, refused, sharing, Site } from "./support.js";

const later = () => new Date(Date.now() + HOUR);
const timeOf = async ({ api }, id) => (await api.getEvent({ id })).created_at;

sharing("history", {}, (test) => {
  test("an event reads back as it was emitted", async (site) => {
    const payload = '{"z":1, "é":1.10, "n":9007199254740993}';
    const given = { tenant: "a/b", idempotency_key: "once", ordering_key: "k", payload };
    const id = await site.emit({ type: "invoice.paid", ...given });
    await relayed(site);
    const event = await site.api.getEvent({ id });
    assert.deepEqual(event, { ...event, id, type: "invoice.paid", state: "RELAYED", ...given });
    assert.deepEqual(await allOf(site.api.listEvents), [event]);
  });

  test("a redacted field is masked in every read while it is still stored", async (site) => {
    const hook = await site.hook();
    await hook.pause();
    const id = await site.emit({ payload: '{"otp":"s3cret","n":1}', redact: ["/otp", "/x"] });
    const whole = await site.emit({ payload: '"s3cret"', redact: [""] });
    await hook.written(2);
    const event = await site.api.getEvent({ id });
    assert.deepEqual(
      [event.payload, event.redact, event.blanked],
      ['{"otp":"[redacted]","n":1}', ["/otp", "/x"], false],
    );
    for (const line of ["list", `get ${id}`, `get ${whole}`, `explain ${id}`]) {
      assert.doesNotMatch((await cli(site, `events ${line} --json`)).stdout, /s3cret/);
    }
    await hook.resume();
    assert.match((await hook.received(2))[0].text, /s3cret/);
  });

  test("every mix of filters gives exactly what matches, at any page size", async (site) => {
    const answer = ({ json }) => (json.data.n % 3 ? 200 : 500);
    const hooks = [
      await site.hook(answer, { tenant: "a", policy: ONCE }),
      await site.hook(answer, { types: ["x.*"], policy: PATIENT }),
      await site.hook(200, { tenant: "b" }),
    ];
    await hooks[2].pause();
    const fields = (n) => ({ tenant: ["a", "b", "c"][n % 4], type: n % 5 ? "x.one" : "y" });
    const ids = [];
    for (const n of range(24)) ids.push(await site.emit({ ...fields(n), payload: `{"n":${n}}` }));
    ids.push(await site.emit({ ...fields(24), deliver_at: later() }));
    await Promise.all([hooks[0].settled(6), hooks[1].attempted(19), hooks[2].written(6)]);
    await relayed(site);
    const deliveries = (await Promise.all(hooks.map((hook) => hook.deliveries()))).flat();
    assert.equal(new Set(pluck(deliveries, "state")).size, 4);

    const period = { since: await timeOf(site, ids[4]), until: await timeOf(site, ids[19]) };
    const owners = [{}, { tenant: "a" }, { tenant: "b", endpoint_id: hooks[1].id }];
    const filters = [...owners, ...hooks.map(({ id }) => ({ endpoint_id: id }))]
      .flatMap((filter) => [filter, { ...filter, type: "x.*" }])
      .flatMap((filter) => [filter, { ...filter, ...period, page_size: 2 }]);
    const admits = ({ tenant, type, since }, n) =>
      (!tenant || tenant === fields(n).tenant) &&
      (!type || fields(n).type !== "y") &&
      (!since || (n >= 4 && n < 19));

    for (const filter of filters) {
      const own = deliveries.filter(
        ({ endpoint_id }) => endpoint_id === (filter.endpoint_id ?? endpoint_id),
      );
      for (const states of [
        [],
        ["DELIVERED"],
        ["EXHAUSTED"],
        ["PENDING"],
        ["FAILED", "EXHAUSTED"],
      ]) {
        const expected = own
          .filter(({ event_id }) => admits(filter, ids.indexOf(event_id)))
          .filter(({ state }) => states.length === 0 || states.includes(state));
        const listed = await allOf(site.api.listDeliveries, { ...filter, states });
        const message = JSON.stringify({ filter, states });
        assert.deepEqual(pluck(listed, "id"), pluck(expected, "id").sort().reverse(), message);
      }
      for (const states of [[], ["RELAYED"], ["SCHEDULED"]]) {
        const expected = ids
          .filter((id, n) => admits(filter, n) && states[0] !== (n < 24 ? "SCHEDULED" : "RELAYED"))
          .filter((id) => !filter.endpoint_id || pluck(own, "event_id").includes(id));
        const listed = await allOf(site.api.listEvents, {
          ...filter,
          states,
          type: filter.type ?? "*",
        });
        assert.deepEqual(
          pluck(listed, "id"),
          expected.reverse(),
          JSON.stringify({ filter, states }),
        );
      }
    }
    const ofOne = await allOf(site.api.listDeliveries, { event_id: ids[4], page_size: 1 });
    assert.deepEqual(pluck(ofOne, "event_id"), [ids[4], ids[4]]);
  });

  test("a page stays under a default client's limit, even if masking enlarges it", async (site) => {
    await (await site.hook()).pause();
    const tenant = "large";
    const repeats = `{${'"":1,'.repeat(200_000)}"n":1}`;
    const ids = [await site.emit({ tenant, payload: repeats, redact: ["/"] })];
    for (const n of range(5))
      ids.push(await site.emit({ tenant, payload: `"${`${n}`.repeat(1e6)}"` }));
    const pages = await pagesOf(site.api.listEvents, { tenant });
    assert.deepEqual(pluck(pages, "length"), [2, 2, 1, 1]);
    assert.deepEqual(pluck(pages.flat(), "id"), ids.reverse());
  });

  test("a rare match is found by bounded calls, which the CLI follows", async (site) => {
    const needle = await site.emit({ type: "needle", tenant: "hay" });
    await relayedEvents(site, 25_000, { tenant: "hay", type: "straw" });
    const pages = await pagesOf(site.api.listEvents, { type: "needle", tenant: "hay" });
    assert.deepEqual(pluck(pages, "length"), [0, 0, 1]);
    const { stdout } = await cli(site, "events list --type needle --since 1h");
    assert.match(stdout, new RegExp(`^ID +CREATED_AT +TYPE +TENANT +STATE\n${needle} .*\n$`));
    const old = await cli(site, "events list --until 1h --json");
    assert.deepEqual(JSON.parse(old.stdout), { events: [], next_page_token: "" });
  });

  test("a delivery that has outlived its event is still listed", async (site) => {
    const hook = await site.hook(200, { tenant: "acme" });
    const id = await site.emit({ tenant: "acme" });
    const [delivery] = await hook.settled(1);
    await pruneEvent(site, id);
    assert.deepEqual(await hook.deliveries(), [{ ...delivery, type: "" }]);
  });

  test("a key reads nothing of another tenant or environment", async (site) => {
    const own = await site.hook(200, { tenant: "acme" });
    const everyone = await site.hook();
    const mine = await site.emit({ tenant: "acme" });
    const theirs = await site.emit({ tenant: "other" });
    await Promise.all([own.settled(1), everyone.settled(2)]);

    const api = await asTenant(site, "acme");
    assert.deepEqual(pluck(await allOf(api.listEvents), "id"), [mine]);
    assert.deepEqual(pluck(await allOf(api.listDeliveries), "endpoint_id"), [own.id]);
    assert.deepEqual(pluck(await allOf(api.explainEvent, { id: mine }), "endpoint_id"), [own.id]);
    assert.deepEqual(await allOf(api.listDeliveries, { event_id: theirs }), []);
    await refused(api.listEvents({ tenant: "other" }), "PERMISSION_DENIED");
    await refused(api.listEvents({ endpoint_id: everyone.id }), "NOT_FOUND");
    await refused(api.getEvent({ id: theirs }), "NOT_FOUND");

    const stranger = (await Site.create(site.t, site.postern)).api;
    assert.deepEqual(await allOf(stranger.listEvents), []);
    assert.deepEqual(await allOf(stranger.listDeliveries), []);
    await refused(stranger.explainEvent({ id: mine }), "NOT_FOUND");
  });

  test("a token shows nothing of another environment, and works only in its own", async (site) => {
    const { id: endpoint_id } = await site.hook();
    const stranger = await Site.create(site.t, site.postern);
    const theirs = await relayedEvents(stranger, 10_001, { type: "theirs" });
    const since = await timeOf(stranger, (await stranger.api.listEvents({})).events[0].id);
    since.seconds = Number(since.seconds) - 60;
    const { next_page_token: page_token } = await site.api.listEvents({});
    const { resume_token } = await site.api.backfillEndpoint({ endpoint_id, since });
    for (const token of [page_token, resume_token]) {
      assert.ok(token);
      const readings = token.replaceAll("-", "") + Buffer.from(token, "base64url").toString("hex");
      assert.ok(!theirs.some((id) => readings.includes(id.slice("evt_".length))), token);
    }
    assert.deepEqual((await site.api.listEvents({ page_token })).events, []);
    await invalid(stranger.api.listEvents({ page_token }), /^page_token: /);
  });

  test("a bad filter is refused by name", async (site) => {
    const { id: endpoint_id } = await site.hook(200, { tenant: "acme" });
    for (const list of [site.api.listEvents, site.api.listDeliveries]) {
      await invalid(list({ type: "a*b" }), /^type: /);
      await invalid(list({ tenant: "a\0b" }), /^tenant: /);
      await invalid(list({ tenant: "other", endpoint_id }), /^tenant: /);
      await invalid(list({ states: [0] }), /^states: /);
      await invalid(list({ states: [77] }), /^states: /);
      await invalid(list({ page_token: "7" }), /^page_token: /);
      await invalid(list({ since: timestamp(2000), until: timestamp(1000) }), /^since: /);
      assert.deepEqual(await allOf(list, { since: { seconds: 253402300799 } }), []);
    }
    assert.match(await cliError(site, "events list --since yesterday"), /--since: .*such as 2h/);
    assert.match(await cliError(site, "deliveries list --state dead"), /one of pending, failed/);
  });

  test("every command's help has an example of it", async (site) => {
    const commands = [""];
    for (const words of commands) {
      const { stdout } = await cli(site, `${words}--help`);
      assert.match(stdout, new RegExp(`\nExamples:\n.*postern ${words.trim()}`), words);
      const [, listed = ""] = stdout.match(/\nSubcommands:\n(.*)\nExamples:/is) ?? [];
      for (const [, name] of listed.matchAll(/^ {2}([a-z-]+)/gm)) commands.push(`${words}${name} `);
    }
    assert.ok(commands.includes("master-key forget "));
  });

  test("help shows the examples that belong to a command", async (site) => {
    const { stdout } = await cli(site, "holds release --help");
    assert.match(stdout, /Examples:\n +postern holds release --tenant acme\n*$/);
  });
});

test("beside a large tenant, a call reads no more rows than it needs", async (t) => {
  const idle = { relay: 0, dispatcher: 0, sender: 0, sweeper: 0 };
  const site = await alone(t, { replicas: idle });
  const { api, db, postern } = site;
  const { id: endpoint_id } = await postern.endpoint(
    { url: "http://127.0.0.1/" },
    { tenant: "small" },
  );
  // The statistics know of one tenant, so to the planner a tenant narrows nothing.
  await relayedEvents(site, 60_000, { tenant: "large", type: "a" });
  await db.query("ANALYZE");
  await relayedEvents(site, 3, { tenant: "small", type: "a" });
  assert.equal((await api.backfillEndpoint({ endpoint_id, since: EVER })).created, 3);
  assert.equal((await api.listEvents({ tenant: "small" })).events.length, 3);
  assert.equal((await api.listEvents({ tenant: "large" })).events.length, 50);
  assert.equal((await api.listDeliveries({ tenant: "small" })).deliveries.length, 3);
  assert.equal((await api.replayDeliveries({ tenant: "small" })).resume_token, "");

  // A session reports what it has read when it ends.
  await postern.replicas.admin[0].stop();
  const sessions = "pg_stat_activity WHERE datname = current_database() AND application_name <> ''";
  await until(async () => (await db.count(sessions)) === 0);
  const read = await until(() => countEventReads(site));
  assert.ok(read < 5000, `${read} index entries were read`);
});

test("the API page names every call, and every reason that explain gives", async () => {
  const folder = new URL("../../proto/postern/v1/", import.meta.url);
  const read = (path) => readFileSync(new URL(path, folder), "utf8");
  const protos = readdirSync(folder).map(read).join("");
  const calls = protos.match(/(?<=^ {2}rpc )\w+/gm);
  const reasons = read("history.proto")
    .match(/enum Reason \{[^}]+/)[0]
    .match(/\w+(?= = [1-9])/g);
  const page = read("../../../docs/api.md");
  assert.deepEqual(
    [...calls, ...reasons].filter((name) => !page.includes(`\`${name}\``)),
    [],
  );
});
