import assert from "node:assert/strict";

import {
  duration,
  gate,
  HANG,
  millis,
  RESET,
  startReceiver,
  test,
  until,
} from "../harness/index.js";
import { expireDeliveries } from "../harness/storage/index.js";
import {
  ago,
  alone,
  assertBetween,
  HOUR,
  inTurn,
  MINUTE,
  pluck,
  range,
  sharing,
} from "./support.js";

const DEFAULT_SCHEDULE = { retry_first_delay: undefined, retry_max_delay: undefined };
const ONCE = { policy: { max_attempts: 1 } };

// The next attempt is `wait` after the last one ended, plus up to a tenth.
function assertWaits(delivery, hook, wait) {
  const due = millis(delivery.next_attempt_at);
  assert.equal(delivery.state, "FAILED");
  assertBetween(due, hook.requests.at(-1).at + wait - 1, Date.now() + wait * 1.1 + 1);
}

sharing("the schedule", { settings: DEFAULT_SCHEDULE }, (test) => {
  test("the first retry is two minutes away by default", async (site) => {
    const hook = await site.hook(500);
    await site.emit();
    assertWaits((await hook.attempted(1))[0], hook, 2 * MINUTE);
  });

  test("waits double until the attempts run out", async (site) => {
    const policy = { retry_first_delay: duration(200), max_attempts: 4 };
    const hook = await site.hook(500, { policy });
    await site.emit();
    const [delivery] = await hook.settled(1);
    assert.deepEqual([delivery.state, delivery.exhausted_reason], ["EXHAUSTED", "OUT_OF_ATTEMPTS"]);
    assert.equal(delivery.next_attempt_at, null);
    await site.roundTrip();
    const times = pluck(hook.requests, "at");
    assert.equal(times.length, 4);
    for (const i of range(3)) assert.ok(times[i + 1] - times[i] >= 200 * 2 ** i - 1, `${times}`);
  });

  test("a delivery is exhausted at 12 attempts by default", async (site) => {
    const delays = { retry_first_delay: duration(1), retry_max_delay: duration(1) };
    const hook = await site.hook(500, { policy: { ...delays, breaker_threshold: 0 } });
    await site.emit();
    const [delivery] = await hook.settled(1);
    assert.deepEqual(pluck(delivery.attempts, "number"), range(12, 1));
    assert.equal(hook.requests.length, 12);
  });

  test("a late attempt waits for the cap, and only the latest 100 are listed", async (site) => {
    const delays = (ms) => ({ retry_first_delay: duration(ms), retry_max_delay: duration(ms) });
    const policy = (ms) => ({ ...delays(ms), max_attempts: 1000, breaker_threshold: 0 });
    const hook = await site.hook(
      async ({ number }) => {
        if (number === 105) await hook.update({ policy: policy(HOUR) });
        return 500;
      },
      { policy: policy(1) },
    );
    await site.emit();
    await hook.received(105, 200_000);
    const [delivery] = await hook.attempted(1, 105);
    assertWaits(delivery, hook, HOUR);
    assert.deepEqual(pluck(delivery.attempts, "number"), range(100, 6));
  });

  test("a list of delays is followed in order", async (site) => {
    const hook = await site.hook(500, {
      policy: { retry_delays: [10, 3 * HOUR, 10].map(duration) },
    });
    await site.emit();
    assertWaits((await hook.attempted(1, 2))[0], hook, 3 * HOUR);
  });

  test("a list of delays ends with its last retry", async (site) => {
    const hook = await site.hook(500, { policy: { retry_delays: [10, 10].map(duration) } });
    await site.emit();
    const [{ attempt_count, exhausted_reason }] = await hook.settled(1);
    assert.deepEqual([attempt_count, exhausted_reason], [3, "OUT_OF_ATTEMPTS"]);
  });

  test("1,000 deliveries that fail together are retried apart, even at the cap", async (site) => {
    const hook = await site.hook(500, {
      policy: { retry_first_delay: duration(HOUR), breaker_threshold: 0 },
    });
    await site.emitMany(1000);
    await hook.received(1000);
    const waits = (await hook.attempted(1000)).map(
      ({ next_attempt_at, attempts }) => millis(next_attempt_at) - millis(attempts[0].started_at),
    );
    const minutes = new Set(waits.map((wait) => Math.floor(wait / MINUTE)));
    for (const minute of range(6, 60)) assert.ok(minutes.has(minute), `none in minute ${minute}`);
  });

  const RETRY_AFTER = [
    ["600", 10 * MINUTE],
    ["1", 2 * MINUTE],
    ["86400", HOUR],
    ["9".repeat(40), HOUR],
    ["Fri, 31 Dec 9999 23:59:59 GMT", HOUR],
    ["Sun, 06 Nov 1994 08:49:37 GMT", 2 * MINUTE],
    ["-600", 2 * MINUTE],
    ["soon \xff", 2 * MINUTE],
  ];
  test("Retry-After lengthens a wait up to the cap, and nonsense is ignored", async (site) => {
    const answer = (value) => ({ status: 503, headers: { "retry-after": value } });
    const hooks = await Promise.all(RETRY_AFTER.map(([value]) => site.hook(answer(value))));
    await site.emit();
    for (const [i, hook] of hooks.entries()) {
      assertWaits((await hook.attempted(1))[0], hook, RETRY_AFTER[i][1]);
    }
  });

  test("Retry-After can be a date", async (site) => {
    const date = new Date(Date.now() + 30 * MINUTE).toUTCString();
    const hook = await site.hook({ status: 429, headers: { "retry-after": date } });
    await site.emit();
    const [{ next_attempt_at }] = await hook.attempted(1);
    assertBetween(millis(next_attempt_at) - Date.parse(date), -1000, 4 * MINUTE);
  });

  test("an event that expires during a backoff or a pause is exhausted, and not sent again", async (site) => {
    const [failing, paused] = [await site.hook(500), await site.hook()];
    await paused.pause();
    const expires_at = new Date(Date.now() + 2000);
    await site.emit({ expires_at });
    for (const hook of [failing, paused]) {
      assert.equal((await hook.settled(1))[0].exhausted_reason, "EVENT_EXPIRED");
    }
    await paused.resume();
    await site.roundTrip();
    assert.ok(failing.requests.length <= 1);
    assert.deepEqual(paused.requests, []);
  });

  test("an event that has expired already is never sent", async (site) => {
    const hook = await site.hook();
    await site.emit({ expires_at: ago(1000) });
    const [{ exhausted_reason, attempt_count }] = await hook.settled(1);
    assert.deepEqual([exhausted_reason, attempt_count, hook.requests], ["EVENT_EXPIRED", 0, []]);
  });
});

sharing("responses", {}, (test) => {
  test("only 2xx is success", async (site) => {
    const statuses = [200, 202, 204, 299, 304, 400, 401, 404, 500];
    const hooks = await Promise.all(statuses.map((status) => site.hook(status, ONCE)));
    await site.emit();
    for (const [i, status] of statuses.entries()) {
      const [{ state, attempts }] = await hooks[i].settled(1);
      assert.deepEqual(
        [state, attempts[0].status_code],
        [status < 300 ? "DELIVERED" : "EXHAUSTED", status],
      );
    }
  });

  test("a redirect is a failure, and is not followed", async (site) => {
    const elsewhere = await startReceiver(site.t);
    const hook = await site.hook({ status: 302, headers: { location: elsewhere.url } }, ONCE);
    await site.emit();
    assert.equal((await hook.settled(1))[0].state, "EXHAUSTED");
    assert.deepEqual(elsewhere.requests, []);
  });

  test("the first 4 KiB of any response are kept, text or not", async (site) => {
    const body = Buffer.from(range(5000).map((i) => i % 256));
    const hook = await site.hook(inTurn({ status: 500, body }, { status: 200, body }));
    await site.emit();
    const [{ state, attempts }] = await hook.settled(1);
    assert.equal(state, "DELIVERED");
    assert.deepEqual(pluck(attempts, "response"), Array(2).fill(body.subarray(0, 4096)));
  });

  test("a huge response is cut short, and its status decides", async (site) => {
    const chunk = Buffer.alloc(1 << 20);
    let sent = 0;
    const hook = await site.hook((_, response) => {
      const pour = () => (++sent < 1024 ? response.write(chunk) : response.end());
      response.writeHead(200).on("drain", pour);
      pour();
      return HANG;
    });
    await site.emit();
    const [{ state, attempt_count }] = await hook.settled(1);
    assert.deepEqual([state, attempt_count], ["DELIVERED", 1]);
    assert.ok(sent < 100, `${sent} MiB were taken`);
  });

  test("one deadline ends a request that hangs or trickles", async (site) => {
    const trickle = (_, { socket }) => {
      socket.write("HTTP/1.1 200 OK\r\nx-slow: ");
      const timer = setInterval(() => socket.write("."), 50);
      socket.on("close", () => clearInterval(timer));
      return HANG;
    };
    const policy = { max_attempts: 1, request_timeout: duration(500) };
    const hooks = [await site.hook(HANG, { policy }), await site.hook(trickle, { policy })];
    await site.emit();
    for (const hook of hooks) {
      const [{ state, attempts }] = await hook.settled(1);
      assert.equal(state, "EXHAUSTED");
      assert.match(attempts[0].error, /time/i);
      assert.ok(millis(attempts[0].duration) >= 450);
      await until(() => hook.receiver.open === 0);
    }
  });

  test("a broken connection is a failure that is retried", async (site) => {
    const hook = await site.hook(inTurn(RESET));
    await site.emit();
    const [{ attempts }] = await hook.settled(1);
    assert.deepEqual(pluck(attempts, "status_code"), [0, 200]);
    assert.notEqual(attempts[0].error, "");
  });

  test("connections are kept alive, and one that the receiver closed is no failure", async (site) => {
    const hook = await site.hook();
    for (const count of range(4, 1)) {
      if (count === 4) for (const socket of hook.receiver.sockets) socket.destroy();
      await site.emit();
      await hook.settled(count);
    }
    assert.equal(new Set(pluck(hook.requests.slice(0, 3), "remotePort")).size, 1);
    assert.deepEqual(pluck(await hook.deliveries(), "attempt_count"), [1, 1, 1, 1]);
  });

  test("a large body is sent without waiting for a 100 Continue", async (site) => {
    const hook = await site.hook();
    await site.emit({ payload: `"${"x".repeat((1 << 20) - 2)}"` });
    assert.equal((await hook.received(1))[0].headers.expect, undefined);
  });

  test("a delivery is pending while its first request is out", async (site) => {
    const answer = gate();
    const hook = await site.hook(answer);
    await site.emit();
    await hook.received(1);
    const [{ state, attempt_count, settled_at }] = await hook.deliveries();
    assert.deepEqual([state, attempt_count, settled_at], ["PENDING", 0, null]);
  });
});

test("the sweeper takes batch after batch until no retry is due", async (t) => {
  const settings = { retry_limit: 3, sweep_interval: "1h", breaker_threshold: "off" };
  const site = await alone(t, { settings, replicas: { sweeper: 0 } });
  const hook = await site.hook(500, { policy: { retry_delays: [duration(1)] } });
  await site.emitMany(20);
  await hook.attempted(20);
  hook.receiver.answer = 200;
  await site.postern.add("sweeper").start();
  assert.deepEqual(pluck(await hook.settled(20), "state"), Array(20).fill("DELIVERED"));
});

test("a delivery that expires while it is ready is not sent, though no sweeper has exhausted it", async (t) => {
  const site = await alone(t, { replicas: { sweeper: 0 } });
  const hook = await site.hook();
  await hook.pause();
  await site.emit({ expires_at: new Date(Date.now() + HOUR) });
  const fresh = await site.emit();
  await hook.written(2);
  await expireDeliveries(site);
  await hook.resume();

  assert.equal((await hook.settled(2))[0].exhausted_reason, "EVENT_EXPIRED");
  assert.deepEqual(
    hook.requests.map(({ json }) => json.event_id),
    [fresh],
  );
});
