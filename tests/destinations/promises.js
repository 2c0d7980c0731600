// What every kind of endpoint promises, whatever it delivers to.

import assert from "node:assert/strict";

import { HOUR, invalid, pluck, range, tablesHolding, verify } from "../e2e/support.js";
import { newName } from "../harness/destinations/server.js";
import { duration, until } from "../harness/index.js";
import { startDeadEnd } from "./door.js";
import { DENIED, DENIED_BY_SENDER, idOf, IMPATIENT, numberOf, ONCE, Outlet } from "./support.js";

const TRACEPARENT = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01";

// Each of these would change if the payload were parsed, or escaped too often or too little.
const AWKWARD = `{ "text": "é 😀 <a&b> +%20 \\"q\\" \\\\ \\u0000",\n\t"amount": 9007199254740993.10 }`;

const distinct = (values) => [...new Set(values)];

const verdictOn = async ({ api }, id) => (await api.explainEvent({ id })).verdicts[0];

const judged = (site, id, reason) =>
  until(async () => {
    const verdict = await verdictOn(site, id);
    return verdict?.reason === reason && verdict;
  }, `the verdict ${reason}`);

/**
 * @typedef {object} Kind
 * @property {string} name
 * @property {(server: any, site: import("../e2e/support.js").Site) =>
 *   Promise<import("./support.js").Destination>} open
 * @property {boolean} [deduplicates] It keeps one message of those that share an id.
 * @property {string[]} [credentials] The fields that the server checks, such as `login.password`.
 */

/** @param {Kind} kind */
export function keepsPromises(declare, { name, open, deduplicates = false, credentials = [] }) {
  const test = (title, body) =>
    declare(`${name}: ${title}`, async (site, server) => body(site, await open(server, site)));

  test("each event arrives once when nothing fails", async (site, destination) => {
    const outlet = await Outlet.create(site, destination);
    await site.emitMany(12);
    const messages = await outlet.delivered(12);
    const deliveries = await outlet.deliveries();
    assert.deepEqual(messages.map(idOf).sort(), pluck(deliveries, "id").sort());
    const attempts = deliveries.flatMap((delivery) => delivery.attempts);
    assert.deepEqual(pluck(attempts, "error"), Array(12).fill(""));
    assert.ok((await outlet.health()).last_success_at);
  });

  test("a message has its id, type, trace and exact payload, and verifies", async (site, destination) => {
    const outlet = await Outlet.create(site, destination);
    await site.emit({ type: "invoice/paid:v1", payload: AWKWARD, traceparent: TRACEPARENT });
    const [message] = await outlet.delivered(1);
    assert.equal(verify(outlet.secret, message).delivery_id, idOf(message));
    assert.ok(message.text.endsWith(`"data":${AWKWARD}}`), message.text);
    assert.equal(message.headers["webhook-type"], "invoice/paid:v1");
    assert.equal(message.headers.traceparent, TRACEPARENT);
  });

  test("a lost acknowledgement brings a retry with the same id and bytes", async (site, destination) => {
    const outlet = await Outlet.create(site, destination, IMPATIENT);
    const mark = newName();
    const release = destination.door.withhold(mark);
    await site.emit({ payload: JSON.stringify({ mark }) });
    // moto forgets the id of a message that has been read, so these are read only at the end.
    await (deduplicates ? destination.door.carried(mark) : outlet.holding((all) => all.length > 0));
    const [{ attempt_count: failed }] = await outlet.attempted(1);
    // On a slow machine the failures so far may all have come before the message was sent.
    await outlet.attempted(1, failed + 1);
    release();

    const messages = await outlet.delivered(1);
    const [{ id }] = await outlet.deliveries();
    const { request_body } = await site.api.getDelivery({ id });
    assert.equal(messages.length === 1, deduplicates, `${messages.length} messages`);
    for (const message of messages) {
      assert.deepEqual([idOf(message), message.text], [id, request_body]);
      verify(outlet.secret, message);
    }
  });

  test("an ordered key's event waits until the one before is acknowledged", async (site, destination) => {
    const outlet = await Outlet.create(site, destination, { ordered: true });
    const marks = range(3).map(newName);
    const releases = marks.map((mark) => destination.door.withhold(mark));
    const events = await site.emitMany(3, (n) => ({
      ordering_key: "account-1",
      payload: JSON.stringify({ n, mark: marks[n] }),
    }));
    for (const [n, release] of releases.entries()) {
      const messages = await outlet.holding((all) => all.map(numberOf).includes(n));
      assert.deepEqual(distinct(messages.map(numberOf)).sort(), range(n + 1));
      for (const later of events.slice(n + 1)) await judged(site, later, "BEHIND");
      release();
    }
    await outlet.delivered(3);
  });

  test("a replay sends the same id and bytes", async (site, destination) => {
    const outlet = await Outlet.create(site, destination);
    await site.emit({ payload: AWKWARD });
    const [{ id }] = await outlet.settled(1);
    const { request_body } = await site.api.getDelivery({ id });
    const request = { endpoint_id: outlet.id, states: ["DELIVERED"] };
    assert.equal((await site.api.replayDeliveries(request)).replayed, 1);
    await outlet.attempted(1, 2);
    const messages = await outlet.delivered(1);
    assert.equal(messages.length, deduplicates ? 1 : 2);
    for (const message of messages) {
      assert.deepEqual([idOf(message), message.text], [id, request_body]);
    }
  });

  test("an outage is explained, and what it exhausted is replayed", async (site, destination) => {
    const { address } = await startDeadEnd(site.t);
    const policy = { ...IMPATIENT.policy, ...ONCE.policy };
    const outlet = await Outlet.create(site, destination, {
      ...destination.fields(address),
      policy,
    });
    const event = await site.emit();
    const [{ exhausted_reason, attempts }] = await outlet.settled(1);
    const [{ error }] = attempts;
    assert.equal(exhausted_reason, "OUT_OF_ATTEMPTS");
    assert.notEqual(error, "");
    const { reason, detail } = await verdictOn(site, event);
    assert.equal(reason, "EXHAUSTED");
    assert.ok(detail.includes(error), detail);
    const { consecutive_failures, last_error } = await outlet.health();
    assert.deepEqual([consecutive_failures, last_error], [1, error]);

    const mended = { ...destination.fields(), policy: {} };
    delete mended.kind;
    await outlet.update(mended);
    await site.api.replayDeliveries({ endpoint_id: outlet.id });
    await judged(site, event, "DELIVERED");
    assert.equal((await outlet.read()).length, 1);
  });

  test("the guard refuses its address, at registration and in the sender", async (site, destination) => {
    const denied = await startDeadEnd(site.t, DENIED);
    const refusal = Outlet.create(site, destination, destination.fields(denied.address));
    await invalid(refusal, /url: .*denied_cidrs/);

    const deadEnd = await startDeadEnd(site.t, DENIED_BY_SENDER);
    // The verdict stays as it is until the next attempt.
    const policy = { retry_delays: [duration(HOUR)] };
    const fields = { ...destination.fields(deadEnd.address), policy };
    const outlet = await Outlet.create(site, destination, fields);
    assert.match((await judged(site, await site.emit(), "REFUSED")).detail, /denied_cidrs/);
    assert.equal((await outlet.health()).consecutive_failures, 0);
    assert.equal(denied.connections + deadEnd.connections, 0);
  });

  for (const path of credentials) {
    test(`a test event names a wrong ${path}, and shows no secret`, async (site, destination) => {
      const [parent, field] = path.split(".");
      const settings = { ...destination.fields()[parent], [field]: newName() };
      const outlet = await Outlet.create(site, destination, { [parent]: settings, ...ONCE });
      const attempt = await outlet.tested();
      assert.match(attempt.error, new RegExp(`check .*${path}`));
      assert.equal(attempt.response.length, 0);
      assert.deepEqual(await outlet.read(), []);

      const secret = settings.password ?? settings.secret_access_key;
      const logs = pluck(site.postern.services, "log");
      assert.ok(![attempt.error, ...logs].some((text) => text.includes(secret)));
      assert.deepEqual(await tablesHolding(site.postern, secret), []);
    });
  }
}
