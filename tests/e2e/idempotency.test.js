import assert from "node:assert/strict";

import { deploy, suite, until } from "../harness/index.js";
import {
  ageAnswers,
  countAnswers,
  countUnanswered,
  forgetAnswers,
  loseAnswers,
} from "../harness/storage/index.js";
import { allOf } from "./history-support.js";
import { assertError, post } from "./http-support.js";
import { invalid, pluck, range, refused, Site, tablesHolding } from "./support.js";

const EVENT = { type: "a", payload: "{}" };
const BATCH = { events: [EVENT, EVENT] };
const ENDPOINT = { endpoint: { url: "http://127.0.0.1:1", types: ["none"], tenant: "acme" } };
const ENTRY = { actor: "user:1", action: "invoice.void", actor_label: "Ada Lovelace" };

// The API as calls with that idempotency key see it.
const keyed = ({ postern, key }, value = "k", metadata = {}) =>
  postern.client(key, { "idempotency-key": value, ...metadata });

const countOf = async (list) => (await allOf(list)).length;
const endpointsOf = (site) => countOf(site.api.listEndpoints);
const eventsOf = (site) => countOf(site.api.listEvents);

async function purge(site, tenant) {
  let resume_token = "";
  do {
    ({ resume_token } = await site.api.purgeTenant({ tenant, confirm: tenant, resume_token }));
  } while (resume_token);
}

function repeats(test) {
  test("a repeat gets the first answer and changes nothing, over gRPC or HTTP", async (site) => {
    const first = await keyed(site).createEndpoint(ENDPOINT);
    await site.api.pauseEndpoint({ id: first.id });
    assert.deepEqual(await keyed(site).createEndpoint(ENDPOINT), first);
    const { json } = await post(site, "createEndpoint", ENDPOINT, { "Idempotency-Key": "k" });
    assert.deepEqual([json.id, json.secret, json.status], [first.id, first.secret, "ACTIVE"]);

    assert.equal(await endpointsOf(site), 1);
    assert.deepEqual(
      pluck(await allOf(site.api.listAuditEntries, { target: first.id }), "action"),
      ["postern.endpoint.pause", "postern.endpoint.create"],
    );
  });

  test("calls whose repeats would otherwise differ all give their first answers", async (site) => {
    const api = keyed(site);
    const { id } = await site.api.createEndpoint(ENDPOINT);
    for (const [rpc, request] of Object.entries({
      createKey: { key: { permissions: ["EMIT"] } },
      createPortalLink: { tenant: "acme" },
      rotateEndpointSecret: { id },
      sendTestEvent: { endpoint_id: id },
      deleteEndpoint: { id },
      appendAuditEntry: { entry: ENTRY },
      acceptNonce: { scope: "a", nonce: "b" },
      emit: EVENT,
      emitBatch: BATCH,
      checkpointAudit: {},
    })) {
      const first = await api[rpc](request);
      assert.deepEqual(await api[rpc](request), first, rpc);
    }
  });

  test("an answer that has no bytes is kept too", async (site) => {
    const request = { scope: "a", nonce: "b" };
    await site.api.acceptNonce(request);
    const api = keyed(site);
    assert.deepEqual(await api.acceptNonce(request), { accepted: false });
    assert.deepEqual(await api.acceptNonce(request), { accepted: false });
  });

  test("another request with the key is refused, but a map may come in any order", async (site) => {
    const labelled = (names) => ({
      endpoint: { ...ENDPOINT.endpoint, labels: Object.fromEntries(names.map((n) => [n, n])) },
    });
    const api = keyed(site);
    const { id } = await api.createEndpoint(labelled([..."abcdef"]));
    assert.equal((await api.createEndpoint(labelled([..."fedcba"]))).id, id);

    const reason = /^idempotency-key: was used with another request/;
    await refused(api.createEndpoint(ENDPOINT), "ALREADY_EXISTS", reason);
    const overHttp = post(site, "createEndpoint", ENDPOINT, { "idempotency-key": "k" });
    await assertError(overHttp, 409, "already_exists", reason);
    assert.equal(await endpointsOf(site), 1);
  });

  test("a key belongs to one API key, one tenant and one method", async (site) => {
    const { secret } = await site.api.createKey({
      key: { permissions: ["EMIT", "READ", "MANAGE_ENDPOINTS"] },
    });
    const callers = [
      keyed(site),
      keyed(site, "K"),
      keyed({ ...site, key: secret }),
      keyed(site, "k", { "postern-tenant": "acme" }),
      keyed(site, "k", { "postern-tenant": "other" }),
    ];
    const endpoint = { ...ENDPOINT.endpoint, tenant: "" };
    const round = async () => {
      const ids = [];
      for (const [n, api] of callers.entries()) {
        ids.push((await api.createEndpoint({ endpoint: { ...endpoint, all_tenants: n < 3 } })).id);
        ids.push((await api.emit(EVENT)).event_id);
        ids.push(...(await api.emitBatch({ events: [EVENT] })).event_ids);
      }
      return ids;
    };
    const first = await round();
    assert.equal(new Set(first).size, 3 * callers.length);
    assert.deepEqual(await round(), first);
  });

  test("a failure is not kept, and neither is a read", async (site) => {
    const api = keyed(site);
    assert.deepEqual((await api.listEndpoints()).endpoints, []);
    await invalid(api.createEndpoint({ endpoint: { ...ENDPOINT.endpoint, url: "oops" } }), /url/);
    await api.createEndpoint(ENDPOINT);
    assert.equal((await api.listEndpoints()).endpoints.length, 1);

    await site.api.configureCatalog({ refuse_unknown_types: true });
    await assert.rejects(api.emit(EVENT));
    await assert.rejects(api.emitBatch(BATCH));
    await site.api.configureCatalog({ refuse_unknown_types: false });
    await api.emit(EVENT);
    await api.emitBatch(BATCH);
    assert.equal(await eventsOf(site), 3);
  });

  test("repeats at the same time take effect once", async (site) => {
    const api = keyed(site);
    for (const [rpc, request] of Object.entries({
      createEndpoint: ENDPOINT,
      emit: EVENT,
      emitBatch: BATCH,
    })) {
      const outcomes = await Promise.allSettled(range(16).map(() => api[rpc](request)));
      const answer = await api[rpc](request);
      for (const { value, reason } of outcomes) {
        if (reason) assert.equal(reason.status, "ABORTED", reason.details);
        else assert.deepEqual(value, answer, rpc);
      }
    }
    assert.deepEqual([await endpointsOf(site), await eventsOf(site)], [1, 3]);
  });

  test("an emit is stored once by any route, and its event's own key comes first", async (site) => {
    const relay = { ...site, origin: site.postern.replicas.relay[0].gatewayUrl };
    const api = keyed(site);
    const { event_id } = await api.emit(EVENT);
    const batch = await api.emitBatch(BATCH);
    for (const port of [site, relay]) {
      const again = async (rpc, body) => post(port, rpc, body, { "idempotency-key": "k" });
      assert.equal((await again("emit", { type: "a", payload: {} })).json.eventId, event_id);
      assert.deepEqual((await again("emitBatch", BATCH)).json.eventIds, batch.event_ids);
      await assertError(again("emit", { ...EVENT, payload: "1" }), 409, "already_exists");
      await assertError(again("emitBatch", { events: [EVENT] }), 409, "already_exists");
    }
    assert.equal(await eventsOf(site), 3);

    const own = { ...EVENT, idempotency_key: "own" };
    const first = await keyed(site, "one").emit(own);
    assert.deepEqual(await keyed(site, "two").emit(own), first);
  });

  test("a key is 1 to 255 printable characters, given once", async (site) => {
    for (const [rpc, request] of Object.entries({ createEndpoint: ENDPOINT, emit: EVENT })) {
      await keyed(site, "~ ".padEnd(255, "k"))[rpc](request);
      for (const key of ["", "k".repeat(256)])
        await invalid(keyed(site, key)[rpc](request), /^idempotency-key: /);
      for (const key of ["k".repeat(256), "é", "a\tb", ["a", "b"]]) {
        const call = post(site, rpc, request, { "idempotency-key": key });
        await assertError(call, 400, "invalid_argument", /^idempotency-key: /);
      }
    }
    assert.deepEqual([await endpointsOf(site), await eventsOf(site)], [1, 1]);
  });
}

function keeping(test) {
  test("no secret and no payload can be read in what is kept", async (site) => {
    const api = keyed(site);
    const payload = '"a mark to look for"';
    await api.emit({ type: "a", payload });
    assert.equal(await countAnswers(site), 0, "an emit is to cost no more than its event");
    await api.emitBatch({ events: [{ type: "a", payload }] });
    const secrets = [
      (await api.createEndpoint(ENDPOINT)).secret,
      (await api.createKey({ key: { permissions: ["EMIT"] } })).secret,
      (await api.createPortalLink({ tenant: "acme" })).token,
    ];
    assert.equal(await countAnswers(site), 4);
    for (const secret of secrets) assert.deepEqual(await tablesHolding(site, secret), []);
    assert.deepEqual(await tablesHolding(site, payload), ["events"]);
  });

  test("a purge takes its tenant's answers, and no other's", async (site) => {
    const other = { endpoint: { ...ENDPOINT.endpoint, tenant: "other" } };
    const kept = await keyed(site).createEndpoint(other);
    const api = keyed(site, "of acme");
    const { id } = await api.createEndpoint(ENDPOINT);
    await api.rotateEndpointSecret({ id });
    await api.createPortalLink({ tenant: "acme" });
    await keyed(site, "k", { "postern-tenant": "acme" }).emitBatch(BATCH);

    await purge(site, "acme");
    assert.equal(await countAnswers(site), 1);
    assert.deepEqual(await keyed(site).createEndpoint(other), kept);
  });

  test("a purge takes the answer that holds a tenant's own details", async (site) => {
    await keyed(site).setTenant({ tenant: { id: "acme", contact_email: "ada@example.com" } });
    await purge(site, "acme");
    assert.equal(await countAnswers(site), 0);
  });

  test("a repeat does not show what has been erased from the audit log", async (site) => {
    const append = () => keyed(site).appendAuditEntry({ entry: ENTRY });
    await append();
    await site.api.eraseAuditSubject({ subject: ENTRY.actor });
    assert.notEqual((await append().catch((error) => error)).actor_label, ENTRY.actor_label);
    assert.equal((await allOf(site.api.listAuditEntries, { actor: ENTRY.actor })).length, 1);
  });

  test("an answer lasts for 24 hours, and is pruned after that", async (site) => {
    const prune = async (fields) =>
      (await site.api.prune({ tables: ["answers"], chunk: 2, ...fields })).tables[0].deleted;
    const create = async (key) => (await keyed(site, key).createEndpoint(ENDPOINT)).id;
    const first = await create("k");
    for (const key of "abc") await create(key);
    await ageAnswers(site, "23 hours 58 minutes");
    assert.equal(await prune(), 0);
    assert.equal(await create("k"), first);

    await ageAnswers(site, "3 minutes");
    const second = await create("k");
    assert.notEqual(second, first);
    assert.deepEqual([await prune({ dry_run: true }), await countAnswers(site)], [3, 4]);
    assert.deepEqual([await prune(), await countAnswers(site)], [3, 1]);
    assert.equal(await create("k"), second);
  });

  test("a call whose answer was lost is not made again", async (site) => {
    const api = keyed(site);
    const calls = [
      () => api.createEndpoint(ENDPOINT),
      () => api.emitBatch(BATCH),
      () => api.appendAuditEntry({ entry: ENTRY }),
    ];
    site.t.after(await loseAnswers(site));
    for (const call of calls) await call();
    await ageAnswers(site, "1 hour");
    for (const call of calls) await refused(call(), "FAILED_PRECONDITION", /answer was lost/);
    assert.deepEqual([await endpointsOf(site), await eventsOf(site)], [1, 2]);
  });

  test("a repeat takes over from a call that has lapsed, which then has no effect", async (site) => {
    const [relay] = site.postern.replicas.relay;
    const session = await site.db.begin();
    await site.emit({ idempotency_key: "locked" }, session);
    const batch = { events: [{ ...EVENT, idempotency_key: "locked" }, EVENT] };
    const emit = () => keyed(site).emitBatch(batch);
    const first = emit().catch((error) => error);
    await until(() => countUnanswered(site));
    await refused(emit(), "ABORTED", /in progress; try again/);

    await ageAnswers(site, "2 minutes");
    const second = emit();
    await until(() => countUnanswered(site));
    await session.query("ROLLBACK");
    const answer = await second;
    const { status, details } = await first;
    assert.equal(status, "FAILED_PRECONDITION");
    assert.match(details, /taken over/);

    await relay.restart();
    assert.deepEqual(await emit(), answer);
    assert.equal(await eventsOf(site), 2);
  });
}

// They run in order, because some count or age the answers of every environment.
suite(
  "an idempotency key",
  (scope) =>
    deploy(scope, {
      settings: { relay_http_listen: "127.0.0.1:0" },
      replicas: { sender: 0, sweeper: 0 },
    }),
  (test) => {
    const withSite = (title, body) =>
      test(title, async (t, postern) => {
        await forgetAnswers(postern);
        await body(await Site.create(t, postern));
      });
    repeats(withSite);
    keeping(withSite);
  },
  { concurrency: 1 },
);
