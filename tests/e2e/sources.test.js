// Emitting in another database that has Postern's own layout.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";

import {
  applyBrake,
  behindTlsEnd,
  millis,
  MYSQL,
  POSTGRES,
  sourceSql,
  until,
} from "../harness/index.js";
import { countEvents, emitWithId, tablesHolding } from "../harness/storage/index.js";
import { verdictOn } from "./history-support.js";
import { emitNumbered, eventIds, idAt, sharingSources, TRACEPARENT } from "./sources-support.js";
import {
  ago,
  assertBetween,
  DAY,
  HOUR,
  inTurn,
  MINUTE,
  numbers,
  payloadOf,
  pluck,
  range,
  Site,
} from "./support.js";

const MIB = 1 << 20;
const stringOf = (bytes) => `"${"x".repeat(bytes - 2)}"`;

const PAYLOADS = [
  '{"z": 1.10,  "a":1e999, "a":9007199254740993}',
  '"\\u0000 \\ud800"',
  "null",
  ' \t\r\n{ "spaced" : [ ] }\r\n',
  '"žluťoučký 🐎 \u2028 \\\\ \' $1 %s ?"',
  "[".repeat(128) + "]".repeat(128),
  // Together these are more than one step takes.
  ...range(5).map((n) => stringOf(MIB - n)),
];

sharingSources("a source with Postern's own layout", { replicas: { relay: 2 } }, (test) => {
  test("a commit arrives under the host's id, and a rollback does not", async (site, team) => {
    const source = team.list(await team.install());
    const hook = await site.hook();
    const session = await source.db.begin();
    await source.emit({ type: "invoice.voided" }, session);
    await session.query("ROLLBACK");
    await session.query("BEGIN");
    const id = await source.emit({ type: "invoice.paid", tenant: "acme" }, session);
    await session.query("SAVEPOINT undone");
    await source.emit({ type: "invoice.voided" }, session);
    await session.query("ROLLBACK TO SAVEPOINT undone");
    await session.query("COMMIT");

    const [{ json }] = await hook.received(1);
    assert.deepEqual([json.event_id, json.type, json.tenant], [id, "invoice.paid", "acme"]);
    await source.emptied();
    const { events } = await site.api.listEvents();
    assert.deepEqual([pluck(events, "id"), pluck(events, "source")], [[id], [source.name]]);
    const event = await site.api.getEvent({ id });
    assert.equal(event.source, source.name);
    assertBetween(millis(event.created_at), +ago(10 * MINUTE), Date.now());
    assert.match((await site.run(["events", "get", id])).stdout, new RegExp(source.name));
  });

  test("any valid JSON arrives byte for byte", async (site, team) => {
    const source = await team.install();
    const hook = await site.hook();
    const sent = new Map();
    for (const payload of PAYLOADS) sent.set(await source.emit({ payload }), payload);
    team.list(source);
    for (const request of await hook.received(sent.size)) {
      const payload = sent.get(request.json.event_id);
      assert.ok(payloadOf(request) === payload, `changed: ${payload.slice(0, 40)}`);
    }
  });

  test("awkward text, and text at its limit, is kept as it was given", async (site, team) => {
    const source = team.list(await team.install());
    const type = "Az09_.:/-".padEnd(255, "x");
    const texts = [`'; "\\ {a,b} \n $1 % ?`, "NULL", " a ", "🐎", "é".repeat(127) + "x"];
    const hook = await site.hook();
    const ids = [];
    for (const text of texts) {
      const keys = { tenant: text, idempotency_key: text, ordering_key: text };
      ids.push(await source.emit({ type, ...keys, redact: [`/${text.slice(0, 99)}`] }));
    }
    await hook.received(texts.length);
    for (const [i, text] of texts.entries()) {
      const event = await site.api.getEvent({ id: ids[i] });
      assert.deepEqual(
        [event.type, event.tenant, event.idempotency_key, event.ordering_key, event.redact],
        [type, text, text, text, [`/${text.slice(0, 99)}`]],
      );
    }
  });

  test("channels choose endpoints, and only a valid traceparent is passed on", async (site, team) => {
    const source = team.list(await team.install());
    const [red, all] = [await site.hook(200, { channels: ["red"] }), await site.hook()];
    const traced = await source.emit({ channels: ["blue", "red"], traceparent: TRACEPARENT });
    const untraced = await source.emit({ channels: ["blue"], traceparent: "00-nonsense" });
    const traces = (await all.received(2)).map((it) => [it.json.event_id, it.headers.traceparent]);
    assert.deepEqual(Object.fromEntries(traces), { [traced]: TRACEPARENT, [untraced]: undefined });
    assert.deepEqual(pluck(await red.deliveries(), "event_id"), [traced]);
  });

  test("deliver_at and expires_at hold, whatever the server's time zone", async (site, team) => {
    const source = team.list(await team.install());
    const hook = await site.hook();
    const [deliver_at, expires_at] = [ago(-HOUR), ago(-2 * HOUR)];
    const scheduled = await source.emit({ deliver_at, expires_at });
    const expired = await source.emit({ expires_at: ago(MINUTE) });
    const due = await source.emit({ deliver_at: ago(MINUTE), expires_at });
    await hook.received(1);
    await verdictOn(hook, scheduled, "NOT_DUE");
    const event = await site.api.getEvent({ id: scheduled });
    assert.deepEqual([event.deliver_at, event.expires_at].map(millis), [+deliver_at, +expires_at]);
    await until(async () => (await site.api.getEvent({ id: expired })).state === "RELAYED");
    await site.roundTrip();
    assert.deepEqual(eventIds(hook.requests), [due]);
  });

  test("a redacted field arrives, and is then gone from both databases", async (site, team) => {
    const source = team.list(await team.install());
    const hook = await site.hook();
    await site.api.setType({ type: { name: "signin.code", redact: ["/pin"] } });
    const secrets = { code: randomUUID(), pin: randomUUID() };
    await source.emit({ type: "signin.code", payload: JSON.stringify(secrets), redact: ["/code"] });
    assert.deepEqual((await hook.received(1))[0].json.data, secrets);
    await source.emptied();
    for (const secret of Object.values(secrets)) {
      await until(async () => (await tablesHolding(site, secret)).length === 0);
      for (const { log } of site.postern.services) assert.ok(!log.includes(secret));
    }
  });

  test("a repeated idempotency key vanishes, whichever way the first came", async (site, team) => {
    const source = await team.install();
    const hook = await site.hook();
    const [here, there] = [{ idempotency_key: "here" }, { idempotency_key: "there" }];
    const first = [await site.emit(here), await source.emit(there)];
    await source.emit(there);
    await team.list(source).emptied();
    for (const event of [here, there]) await source.emit(event);
    const ofOtherTenant = await source.emit({ ...there, tenant: "acme" });
    await source.emptied();

    assert.equal(await site.emit(there), first[1]);
    assert.deepEqual(eventIds(await hook.received(3)).sort(), [...first, ofOtherTenant].sort());
    assert.equal(await countEvents(site), 3);
  });

  test("a source that is not confined goes where each row says", async (site, team) => {
    const source = team.list(await team.install({ environment: undefined }));
    const sites = [site, await Site.create(site.t, site.postern), new Site(site.t, site.postern)];
    const hooks = await Promise.all(sites.map((it) => it.hook(200, { tenant: source.name })));
    const ids = [
      await source.emit({ tenant: source.name, environment: sites[0].environment }),
      await source.emit({ tenant: source.name, environment: sites[1].environment }),
      await source.emit({ tenant: source.name }),
    ];
    for (const [i, hook] of hooks.entries()) {
      assert.deepEqual(eventIds(await hook.received(1)), [ids[i]]);
    }
  });

  test("an ordering key keeps the rows' order, not that of their ids", async (site, team) => {
    const source = await team.install();
    const hook = await site.hook(inTurn(500), { ordered: true });
    for (const n of range(5)) {
      await emitWithId(source, idAt(ago(n * MINUTE)), { payload: `{"n":${n}}`, ordering_key: "k" });
    }
    team.list(source);
    assert.deepEqual(numbers(await hook.received(6)), [0, 0, 1, 2, 3, 4]);
  });

  test("an ordering key holds for the events of one transaction", async (site, team) => {
    const source = team.list(await team.install());
    const hook = await site.hook(200, { ordered: true });
    const ids = await emitNumbered(source, 30, { ordering_key: "k" });
    assert.deepEqual(eventIds(await hook.received(30)), ids);
  });

  test("a row that waited for days keeps its id", async (site, team) => {
    const source = team.list(await team.install());
    const hook = await site.hook();
    const id = idAt(ago(3 * DAY));
    await emitWithId(source, id);
    assert.deepEqual(eventIds(await hook.received(1)), [id]);
  });

  test("an open transaction holds up no other, and is not missed when it commits", async (site, team) => {
    const source = team.list(await team.install());
    const hook = await site.hook();
    const slow = await source.db.begin();
    await slow.query(team.dialect.impatience);
    const late = [await source.emit({}, slow)];
    const prompt = await emitNumbered(source, 3);
    assert.deepEqual(eventIds(await hook.received(3)).sort(), prompt.sort());
    await source.emptied();

    late.push(await source.emit({}, slow));
    await slow.query("COMMIT");
    assert.deepEqual(eventIds((await hook.received(5)).slice(3)).sort(), late.sort());
  });

  test("a host does not wait for a relay that is in the middle of a delete", async (site, team) => {
    const source = await team.install();
    const hook = await site.hook();
    await emitNumbered(source, 3);
    const release = await applyBrake(source, `old.payload = '{"n":2}'`);
    team.list(source);
    await hook.received(3);
    await source.blocked();

    await source.commit(async (session) => {
      await session.query(team.dialect.impatience);
      await source.emit({}, session);
    });
    await release();
    await source.emptied();
    assert.equal(await countEvents(site), 4);
  });

  test("the script can be run again, and keeps the rows that wait", async (site, team) => {
    const source = await team.install();
    const hook = await site.hook();
    const id = await source.emit();
    await source.db.query(await sourceSql(team.dialect));
    team.list(source);
    assert.deepEqual(eventIds(await hook.received(1)), [id]);
  });

  test("a row that a restore brings back is no second event", async (site, team) => {
    const source = team.list(await team.install());
    const id = await source.emit();
    await source.emptied();
    await emitWithId(source, id);
    await source.emptied();
    assert.equal(await countEvents(site), 1);
  });

  test(
    "a host needs one grant, and has no right to the table",
    async (site, team) => {
      const source = team.list(await team.install());
      const hook = await site.hook();
      const { name, url } = await source.db.createRole();
      const host = await source.db.connect(url);
      await assert.rejects(source.emit({}, host), { code: "42501" });
      await source.db.query(`GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA postern TO ${name}`);
      const id = await source.emit({}, host);
      assert.deepEqual(eventIds(await hook.received(1)), [id]);
      await assert.rejects(host.query(`TABLE ${source.table}`), { code: "42501" });
    },
    [POSTGRES],
  );

  test(
    "emit() has the signatures that it has in Postern's own database",
    async (site, team) => {
      const source = team.list(await team.install());
      const signatures = ({ db }) =>
        db.value(`SELECT array_agg(pg_get_function_identity_arguments(oid) ORDER BY proargtypes)
                  FROM pg_proc WHERE pronamespace = 'postern'::regnamespace AND proname = 'emit'`);
      assert.deepEqual(await signatures(source), await signatures(site));

      const hook = await site.hook();
      for (const cast of ["", "::text", "::json", "::jsonb"]) {
        await source.db.query(`SELECT postern.emit('a', '{"b":  1}'${cast})`);
      }
      const payloads = (await hook.received(4)).map(payloadOf).sort();
      assert.deepEqual(payloads, [...Array(3).fill('{"b":  1}'), '{"b": 1}']);
    },
    [POSTGRES],
  );

  test(
    "emit_many() gives each event its id, in order",
    async (site, team) => {
      const source = team.list(await team.install());
      const hook = await site.hook(200, { ordered: true });
      const events = range(3).map((n) => ({ type: "a", payload: { n }, ordering_key: "k" }));
      const ids = await source.db.value("SELECT postern.emit_many($1)", [JSON.stringify(events)]);
      const requests = await hook.received(3);
      assert.deepEqual([eventIds(requests), numbers(requests)], [ids, range(3)]);
    },
    [POSTGRES],
  );

  test(
    "emit() refuses bad input in the words that it uses in Postern's own database",
    async (site, team) => {
      const source = await team.install();
      const refusal = (call) => call.then(assert.fail, ({ code, message }) => ({ code, message }));
      for (const fields of [
        { type: "a b" },
        { type: "postern.endpoint.gone" },
        { payload: "{" },
        { payload: null },
        { payload: stringOf(MIB + 1) },
        { payload: "[".repeat(129) + "]".repeat(129) },
        { tenant: "é".repeat(128) },
        { idempotency_key: "x".repeat(256) },
        { ordering_key: "k", deliver_at: ago(-HOUR) },
        { deliver_at: ago(-HOUR), expires_at: ago(HOUR) },
        { redact: ["code"] },
        { channels: ["a b"] },
      ]) {
        assert.deepEqual(await refusal(source.emit(fields)), await refusal(site.emit(fields)));
      }
      await assert.rejects(source.emit({ environment: "a b" }), { message: /^environment: / });
    },
    [POSTGRES],
  );

  test(
    "a role with a low connection limit keeps its one connection",
    async (site, team) => {
      const source = await team.install();
      await source.db.query(`ALTER ROLE ${source.role.name} CONNECTION LIMIT 2`);
      await source.db.query(`
        CREATE TABLE deleters (pid int);
        CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER AS
          'BEGIN INSERT INTO public.deleters VALUES (pg_backend_pid()); RETURN NULL; END';
        CREATE TRIGGER note AFTER DELETE ON ${source.table} EXECUTE FUNCTION note()`);
      team.list(source);
      for (let i = 0; i < 4; i++) {
        await source.emit();
        await source.emptied();
      }
      // A timeout on a busy machine may cost it one.
      assertBetween(await source.db.count("(SELECT DISTINCT pid FROM deleters) pids"), 1, 2);
    },
    [POSTGRES],
  );

  test(
    "rows come through a proxy whose TLS records are larger than PostgreSQL's",
    async (site, team) => {
      const source = await team.adopt();
      source.entry.url = await behindTlsEnd(site.t, source.entry.url);
      // The last of two records then holds more than the client has room for at once.
      await source.insert(range(5).map(() => ({ type: "a", payload: stringOf(6302) })));
      await team.list(source).emptied();
      assert.equal(await countEvents(site), 5);
    },
    [POSTGRES],
  );

  test(
    "--schema installs it under another name",
    async (site, team) => {
      const source = await team.install();
      const hook = await site.hook();
      await source.db.query(await sourceSql(POSTGRES, "--schema", "hooks"));
      await source.db.query("DROP SCHEMA postern CASCADE");
      const table = source.table.replace("postern", "hooks");
      await source.db.query(`GRANT SELECT, DELETE ON ${table} TO ${source.role.name}`);
      source.entry.table = table;
      team.list(source);
      const id = await source.db.value("SELECT hooks.emit('a', '{}')");
      assert.deepEqual(eventIds(await hook.received(1)), [id]);
    },
    [POSTGRES],
  );

  test(
    "each row of one INSERT gets an id of its own",
    async (site, team) => {
      const source = team.list(await team.install());
      await source.insert(range(500).map(() => ({ type: "a", payload: "{}" })));
      await source.emptied();
      assert.equal(await countEvents(site), 500);
      assert.deepEqual((await site.api.listDeadLetters()).dead_letters, []);
    },
    [MYSQL],
  );
});
