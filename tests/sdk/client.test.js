import assert from "node:assert/strict";

import { pluck, range, sharing } from "../e2e/support.js";
import { HANG, PUBLIC_METHODS, RESET } from "../harness/index.js";
import { relayedEvents } from "../harness/storage/index.js";
import { assertArrived, BARE, EVENTS, UUID } from "./events.js";
import { startProxy } from "./proxy.js";
import { results, SDKS } from "./sdks.js";

const PULL = { kind: "PULL", types: ["*"] };
const create = (endpoint) => ({ method: "CreateEndpoint", request: { endpoint } });
const codes = (outcomes) => outcomes.map(({ error }) => error?.code ?? "ok");

for (const sdk of SDKS) {
  const call = (proxy, calls, options) => sdk.ask("call", { calls, ...options }, proxy.env);

  sharing(`${sdk.name}'s client`, {}, (test) => {
    test("has every public call", async (site) => {
      const proxy = await startProxy(site);
      const key = await site.api.createKey({ key: { permissions: ["EMIT"] } });
      proxy.env.POSTERN_API_KEY = key.secret;
      const names = Object.values(PUBLIC_METHODS).map(({ path }) => path.split("/").at(-1));
      const calls = names.map((method) => ({ method, request: {}, event: BARE, events: [BARE] }));

      const outcomes = await call(proxy, calls);
      assert.deepEqual(pluck(proxy.calls, "name"), names);
      const allowed = (name) => ["Emit", "EmitBatch", "GetOwnKey"].includes(name);
      const expected = names.map((name) => (allowed(name) ? "ok" : "permission_denied"));
      assert.deepEqual(codes(outcomes), expected);
    });

    test("emits the same events as a transaction does", async (site) => {
      const hook = await site.hook();
      const [event, ...events] = EVENTS;
      const calls = [
        { method: "Emit", event },
        { method: "EmitBatch", events },
      ];
      const [id, { eventIds }] = results(await call(await startProxy(site), calls));
      await assertArrived(site, hook, [id, ...eventIds]);
    });

    test("refuses an event's environment, since its key decides that", async (site) => {
      const proxy = await startProxy(site);
      const event = { ...BARE, environment: "production" };
      const outcomes = await call(proxy, [
        { method: "Emit", event },
        { method: "EmitBatch", events: [event] },
      ]);
      for (const { error } of outcomes) assert.match(error?.message ?? "", /environment: /);
      assert.equal(proxy.calls.length, 0);
    });

    test("refuses a key that no header could hold, and does not show it", async (site) => {
      const proxy = await startProxy(site);
      proxy.env.POSTERN_API_KEY = `${site.key}\nanother line`;
      const calls = [{ method: "GetOwnKey", request: {} }];
      const said = await call(proxy, calls, { attempts: 1 }).then(JSON.stringify, String);
      assert.ok(!said.includes(site.key), said);
      assert.match(said, /api_?key: must be/i);
    });

    test("lists through every page, empty ones too, and no further than is read", async (site) => {
      const ids = (await site.emitMany(5)).reverse();
      const proxy = await startProxy(site, ({ number, request, reply, forward }) =>
        number === 2 ? reply({ next_page_token: request.page_token }) : forward(),
      );
      const list = { method: "ListEvents", request: { pageSize: 2 } };

      const [all, pages] = results(await call(proxy, [list, { ...list, pages: true }]));
      assert.deepEqual(pluck(all, "id"), ids);
      assert.deepEqual(pluck(pages[0].events, "id"), ids.slice(0, 2));
      assert.equal(pages.flatMap(({ events = [] }) => events).length, ids.length);

      const before = proxy.calls.length;
      const [first] = results(await call(proxy, [{ ...list, take: 2 }]));
      assert.deepEqual(pluck(first, "id"), ids.slice(0, 2));
      assert.equal(proxy.calls.length, before + 1);
    });

    test("runs a job to its end, and counts a step whose answer was lost", async (site) => {
      await relayedEvents(site, 1200, { type: "old" });
      const { id } = await site.api.createEndpoint({ endpoint: { ...PULL, all_tenants: true } });
      await site.api.pauseEndpoint({ id });
      const proxy = await startProxy(site, async ({ number, forward }) => {
        const answer = await forward();
        return number === 1 ? RESET : answer;
      });

      const request = { endpointId: id, since: "2020-01-01T00:00:00Z" };
      const [total] = results(await call(proxy, [{ method: "BackfillEndpoint", request }]));
      assert.ok(proxy.calls.length > 2);
      assert.deepEqual(
        [total.created, total.blocker.cause, total.resumeToken],
        [1200, "PAUSED", undefined],
      );
    });

    test("follows and adds up the calls that go on in other ways", async (site) => {
      const tables = (events, keys) => [
        { name: "events", deleted: events, retention: { seconds: 60 } },
        { name: "keys", deleted: keys },
      ];
      const steps = {
        Prune: [{ tables: tables(3, 1), resume_token: "2" }, { tables: tables(4, 0) }],
        CheckpointAudit: [
          { results: [{ outcome: "SIGNED" }], resume_token: "2" },
          { results: [{ outcome: "FAILED" }] },
        ],
        RunChore: [{ handled: 5, more: true }, { handled: 2 }],
        VerifyAuditChain: [
          { verified_through: 10, signed_through: 8, more: true },
          { verified_through: 15 },
        ],
        ReadAuditChain: [{ entries: [{}, {}], next: 3 }, { entries: [{}] }],
      };
      const proxy = await startProxy(site, ({ name, number, reply }) =>
        reply(steps[name][number - 1]),
      );

      const calls = Object.keys(steps).map((method) => ({ method, request: {} }));
      assert.deepEqual(results(await call(proxy, calls)), [
        {
          tables: [
            { name: "events", deleted: "7", retention: "60s" },
            { name: "keys", deleted: "1" },
          ],
        },
        { results: [{ outcome: "SIGNED" }, { outcome: "FAILED" }] },
        { handled: "7" },
        { verifiedThrough: "15", signedThrough: "8" },
        [{}, {}, {}],
      ]);
      assert.equal(proxy.named("VerifyAuditChain")[1].request.from, 10);
      assert.equal(proxy.named("ReadAuditChain")[1].request.from, 3);
    });

    test("gives typed errors, and does not repeat a call that was refused", async (site) => {
      const proxy = await startProxy(site);
      const endpoint = { ...PULL, tenant: "acme", externalId: "one" };
      const outcomes = await call(proxy, [
        create(endpoint),
        create(endpoint),
        { method: "Emit", event: { ...BARE, payload: "{" } },
        { method: "GetEvent", request: { id: `evt_${"0".repeat(32)}` } },
        { method: "DiscardUnsent", request: { all: true } },
      ]);
      assert.deepEqual(codes(outcomes), [
        ...["ok", "already_exists", "invalid_argument"],
        ...["not_found", "failed_precondition"],
      ]);
      assert.match(outcomes[2].error.message, /^payload: /);
      assert.equal(proxy.calls.length, outcomes.length);

      proxy.env.POSTERN_API_KEY = "mistyped";
      const stranger = await call(proxy, [{ method: "ListKeys", request: {} }]);
      assert.deepEqual(codes(stranger), ["unauthenticated"]);
    });

    test("does nothing twice when an answer is lost", async (site) => {
      const proxy = await startProxy(site, async ({ number, forward }) => {
        const answer = await forward();
        return number === 1 ? RESET : answer;
      });
      const emit = { method: "Emit", event: BARE };
      const batch = { method: "EmitBatch", events: [BARE] };
      const [endpoint, first, second, { eventIds }] = results(
        await call(proxy, [create({ ...PULL, tenant: "acme" }), emit, emit, batch]),
      );

      assert.equal(proxy.calls.length, 7);
      assert.deepEqual(pluck((await site.api.listEndpoints()).endpoints, "id"), [endpoint.id]);
      const { events } = await site.api.listEvents();
      assert.deepEqual(pluck(events, "id").sort(), [first, second, ...eventIds].sort());
    });

    test("waits as long as it is asked to, and gives up after its attempts", async (site) => {
      const busy = { status: 429, headers: { "retry-after": "1" } };
      const page = (status) => ({ status, headers: { "content-type": "text/html" }, body: "<p>" });
      const answers = { GetOwnKey: [busy], ListKeys: range(3).map(() => page(502)) };
      const proxy = await startProxy(site, ({ name, number, forward }) =>
        name in answers ? (answers[name][number - 1] ?? forward()) : page(200),
      );

      const calls = ["GetOwnKey", "ListKeys", "GetBacklog"].map((method) => ({
        method,
        request: {},
      }));
      const outcomes = await call(proxy, calls, { attempts: 3 });
      assert.deepEqual(codes(outcomes), ["ok", "unavailable", "unknown"]);
      assert.equal(proxy.calls.length, 2 + 3 + 1);
      // Load only widens the gap, which the backoff alone would make a quarter of a second.
      assert.ok(proxy.calls[1].at - proxy.calls[0].at > 900);
    });

    test("gives up on an answer that never comes", async (site) => {
      const proxy = await startProxy(site, () => HANG);
      const calls = [{ method: "GetOwnKey", request: {} }];
      const outcomes = await call(proxy, calls, { attempts: 2, timeout_ms: 100 });
      assert.deepEqual(codes(outcomes), ["deadline_exceeded"]);
    });

    test("acts for one tenant, and cannot be turned to another", async (site) => {
      const proxy = await startProxy(site);
      const other = await site.api.createEndpoint({ endpoint: { ...PULL, tenant: "other" } });
      const get = { method: "GetEndpoint", request: { id: other.id } };
      const tenants = ["Zoë 🦊", 42, { uuid: UUID }];

      const outcomes = await call(proxy, [
        ...tenants.map((tenant) => ({ method: "Emit", event: BARE, tenants: [tenant] })),
        { ...get, tenants: ["acme"] },
        { ...get, tenants: ["acme", "other"] },
        { ...get, tenants: [""] },
        { ...get, tenants: ["other", "other"] },
        get,
      ]);
      const ids = results(outcomes.splice(0, tenants.length));
      const events = await Promise.all(ids.map((id) => site.api.getEvent({ id })));
      assert.deepEqual(pluck(events, "tenant"), ["Zoë 🦊", "42", UUID]);
      assert.deepEqual(codes(outcomes), [
        ...["not_found", "permission_denied", "invalid_argument"],
        ...["ok", "ok"],
      ]);
      assert.match(proxy.calls[0].headers.authorization, /^Narrowed /);

      const [nobody] = await call(proxy, [{ ...get, tenants: [null] }]);
      assert.match(nobody.error.message, /tenant: must be/);
    });
  });
}
