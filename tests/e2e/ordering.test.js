import assert from "node:assert/strict";

import { duration, gate, HANG, test, until } from "../harness/index.js";
import { alone, ascending, HOUR, inTurn, numbers, range, sharing, TWO_OF_EACH } from "./support.js";

const ORDERED = { ordered: true };
const KEYED = { ordering_key: "k" };

test("each key keeps its order, one request at a time, through three relays and failures", async (t) => {
  const [keys, each] = [20, 40];
  const site = await alone(t, {
    replicas: { ...TWO_OF_EACH, relay: 3 },
    settings: { relay_batch: 7, request_timeout: "5m", stranded_after: "10m" },
  });
  // A request stays open for a whole round trip that begins after it has arrived, so Postern has
  // every chance to send the next one too early. Requests that are open together share a trip.
  let [latestTrip, nextTrip] = [Promise.resolve(), undefined];
  const laterRoundTrip = () =>
    (nextTrip ??= latestTrip =
      latestTrip.then(() => {
        nextTrip = undefined;
        return site.roundTrip();
      }));
  const accepted = range(keys).map(() => []);
  const busy = new Set();
  let overlaps = 0;
  const script = async ({ json, number }) => {
    const { key, n } = json.data;
    if (busy.has(key)) overlaps++;
    busy.add(key);
    await laterRoundTrip();
    busy.delete(key);
    if (number % 23 === 0) return 500;
    accepted[key].push(n);
    return 200;
  };
  const hook = await site.hook(script, ORDERED);

  // Each key is emitted in one of three ways: a commit apiece, one transaction, or one batch.
  const event = (key, n) => ({ payload: JSON.stringify({ key, n }), ordering_key: `k${key}` });
  const emitKey = async (key) => {
    if (key % 3 === 0) return site.emitMany(each, (n) => event(key, n));
    const session = await site.db.connect();
    if (key % 3 === 1) await session.query("BEGIN");
    for (const n of range(each)) await site.emit(event(key, n), session);
    if (key % 3 === 1) await session.query("COMMIT");
  };
  await Promise.all(range(keys).map(emitKey));
  await site.postern.drained(240_000);
  assert.equal(overlaps, 0);
  assert.deepEqual(accepted, Array(keys).fill(range(each)));
  assert.ok(hook.receiver.peak > 1, "different keys were never sent at once");
});

sharing("ordering", { replicas: TWO_OF_EACH }, (test) => {
  test("other keys, other tenants and unkeyed events flow past a stuck key", async (site) => {
    const policy = { retry_delays: [duration(HOUR)] };
    const hook = await site.hook(inTurn(500), { ...ORDERED, policy });
    await site.emitMany(1000, { ...KEYED, tenant: "acme" });
    await hook.received(1);
    const others = [
      { tenant: "acme", ordering_key: "other" },
      { ...KEYED, tenant: "b" },
      { tenant: "acme" },
    ];
    await site.emitMany(3, (n) => ({ ...others[n], payload: `{"n":${1000 + n}}` }));
    await hook.received(4);
    await site.roundTrip();
    assert.deepEqual(ascending(numbers(hook.requests)), [0, 1000, 1001, 1002]);
  });

  test("an event waits until the one before it is settled, even by exhaustion", async (site) => {
    const answer = gate();
    const hook = await site.hook(inTurn(answer, 500), { ...ORDERED, policy: { max_attempts: 2 } });
    await site.emitMany(2, KEYED);
    await hook.received(1);
    await site.roundTrip();
    assert.equal(hook.requests.length, 1);
    answer.open(500);
    assert.deepEqual(numbers(await hook.received(3)), [0, 0, 1]);
  });

  test("an event that expires in the middle of its ordering group neither blocks it nor reorders it", async (site) => {
    const answer = gate();
    const hook = await site.hook(inTurn(answer), ORDERED);
    for (const n of range(3)) {
      const expires_at = n === 1 ? new Date(Date.now() + 500) : null;
      await site.emit({ ...KEYED, payload: `{"n":${n}}`, expires_at });
    }
    await hook.settled(1);
    await site.roundTrip();
    assert.deepEqual(numbers(hook.requests), [0]);
    answer.open(200);
    assert.deepEqual(numbers(await hook.received(2)), [0, 2]);
  });

  test("turning `ordered` off strands nothing that was waiting behind another", async (site) => {
    const answer = gate();
    const hook = await site.hook(inTurn(answer), ORDERED);
    await site.emitMany(3, KEYED);
    await hook.written(3);
    await hook.received(1);
    await hook.update({ ordered: false });
    await site.emit({ ...KEYED, payload: '{"n":3}' });
    await hook.received(2);
    answer.open(200);
    await hook.settled(4);
    assert.deepEqual(ascending(numbers(hook.requests)), range(4));
  });

  test("only an ordered endpoint waits, and only for events with a key", async (site) => {
    const [plain, ordered] = [await site.hook(HANG), await site.hook(HANG, ORDERED)];
    await site.emitMany(4, (n) => (n < 2 ? KEYED : {}));
    await until(() => plain.receiver.open === 4 && ordered.receiver.open >= 3);
    await site.roundTrip();
    assert.deepEqual(ascending(numbers(ordered.requests)), [0, 2, 3]);
  });
});
