// What the Svix API says became of messages, and sending them again.

import assert from "node:assert/strict";

import { duration, HANG, until } from "../harness/index.js";
import { oldDeliveries, oldEvents, skipDeliveries } from "../harness/storage/index.js";
import { ONCE, PATIENT } from "./history-support.js";
import { ago, DAY, HOUR, inTurn, pluck, range, tablesHolding } from "./support.js";
import {
  answers,
  app,
  assertHas,
  assertPages,
  idsOf,
  inOrder,
  missing,
  refusedFor,
  request,
  send,
  sharingSvix,
  svixHook,
  svixOf,
} from "./svix-support.js";

const [SUCCESS, PENDING, FAIL, SENDING, CANCELED] = range(5);

const retrying = (times) => ({ ...ONCE, max_attempts: times + 1 });
const codesOf = ({ data }) => pluck(data, "responseStatusCode");
const asAsked = ({ json }) => json.status;

// Sends a message that `asAsked` answers with `status`, and waits for its first attempt.
async function attempt(hook, status, fields) {
  const { id } = await send(hook.site, { payload: { status }, ...fields });
  await hook.having(1, (delivery) => delivery.event_id === id && delivery.attempt_count > 0);
  return id;
}

// An endpoint that has one message in each status. `ids` has them by status.
async function inEachStatus(site) {
  const hook = await svixHook(site, asAsked, { policy: ONCE });
  const ids = { [SUCCESS]: await attempt(hook, 200), [FAIL]: await attempt(hook, 500) };
  await hook.update({ policy: PATIENT });
  ids[SENDING] = await attempt(hook, 500);
  await hook.pause();
  ids[CANCELED] = (await send(site)).id;
  ids[PENDING] = (await send(site, { eventType: "last", channels: ["eu"] })).id;
  await hook.written(5);
  await svixOf(site).message.expungeContent(app, ids[CANCELED]);
  return { hook, ids };
}

function attemptTests(test) {
  test("an attempt shows what the receiver said, up to 4 KiB", async (site, svix) => {
    const script = inTurn({ status: 500, body: "x".repeat(5000) }, { status: 201, body: "thanks" });
    const hook = await svixHook(site, script, { policy: retrying(1) });
    const { id } = await send(site, { eventId: "order-1", payload: { n: 1 } });
    await hook.settled(1);

    const { data } = await svix.messageAttempt.listByMsg(app, "order-1");
    const both = { msgId: id, endpointId: hook.id, url: hook.receiver.url, triggerType: 0 };
    assertHas(data[0], { ...both, status: SUCCESS, statusText: "success", response: "thanks" });
    assertHas(data[1], { ...both, status: FAIL, statusText: "fail", response: "x".repeat(4096) });
    assert.deepEqual(codesOf({ data }), [201, 500]);
    assert.ok(data[0].timestamp > data[1].timestamp && data[0].responseDurationMs >= 0);
    for (const each of data) {
      assert.match(each.id, /^atmpt_/);
      assert.deepEqual(await svix.messageAttempt.get(app, id, each.id), each);
    }
    await hook.pause();
    await missing(svix.messageAttempt.get(app, (await send(site)).id, data[0].id));

    const list = (options) => svix.messageAttempt.listByEndpoint(app, hook.id, options);
    assert.deepEqual((await list()).data, data);
    assertHas((await list({ withMsg: true })).data[0].msg, { id, payload: { n: 1 } });
    const [quiet] = (await list({ withMsg: true, withContent: false })).data;
    assert.deepEqual([quiet.response, quiet.msg.payload], ["{}", {}]);
  });

  test("an attempt that times out has the code 0, and the error", async (site, svix) => {
    const policy = { ...ONCE, request_timeout: duration(100) };
    const id = await attempt(await svixHook(site, HANG, { policy }));
    const page = await svix.messageAttempt.listByMsg(app, id, { statusCodeClass: 0 });
    assert.deepEqual(codesOf(page), [0]);
    assert.match(page.data[0].response, /time/i);
  });

  test("attempts are paged newest first, and an endpoint's by message", async (site, svix) => {
    const script = inTurn(500, 501, 503, 505);
    const hook = await svixHook(site, script, { policy: retrying(4) });
    const { id } = await send(site);
    await hook.settled(1);
    const ofMessage = (options) => svix.messageAttempt.listByMsg(app, id, options);
    assert.deepEqual(codesOf(await ofMessage()), [200, 505, 503, 501, 500]);
    await assertPages(ofMessage, idsOf(await ofMessage()));

    const other = await svixHook(site, asAsked, { policy: ONCE });
    const ids = await inOrder(3, (n) => attempt(other, 200 + n));
    for (const n of [1, 0]) await svix.messageAttempt.resend(app, ids[n], other.id);
    await other.attempted(2, 2);
    const ofEndpoint = (options) => svix.messageAttempt.listByEndpoint(app, other.id, options);
    assert.deepEqual(codesOf(await ofEndpoint()), [202, 201, 201, 200, 200]);
    await assertPages(ofEndpoint, idsOf(await ofEndpoint()));
  });

  test("attempts are filtered by outcome, message and time", async (site, svix) => {
    const hook = await svixHook(site, asAsked, { policy: ONCE });
    await attempt(hook, 200, { eventType: "a", channels: ["eu"] });
    await attempt(hook, 404, { eventType: "b" });
    await attempt(hook, 500, { eventType: "c", channels: ["eu"] });
    const list = (filter) => svix.messageAttempt.listByEndpoint(app, hook.id, filter);
    const { data } = await list();
    const between = new Date(Number(data[1].timestamp) + 1);
    for (const [filter, codes] of [
      [{ status: SUCCESS }, [200]],
      [{ status: FAIL }, [500, 404]],
      [{ status: PENDING }, []],
      [{ statusCodeClass: 400 }, [404]],
      [{ statusCodeClass: 0 }, []],
      [{ channel: "eu" }, [500, 200]],
      [{ eventTypes: ["a", "b"] }, [404, 200]],
      [{ before: between }, [404, 200]],
      [{ after: between }, [500]],
      [{ after: ago(HOUR), limit: 2 }, [404, 200]],
    ]) {
      const what = JSON.stringify(filter);
      assert.deepEqual(codesOf(await list(filter)), codes, what);
      if (filter.limit) continue;
      const ofEach = data.map(({ msgId }) => svix.messageAttempt.listByMsg(app, msgId, filter));
      assert.deepEqual((await Promise.all(ofEach)).flatMap(codesOf), codes, what);
    }
  });

  test("`after` finds a new attempt at yesterday's message", async (site, svix) => {
    const hook = await svixHook(site);
    const ids = await oldEvents(site, 1, 1, app);
    await oldDeliveries(site, hook, ids, 1);
    const { data } = await svix.messageAttempt.listByEndpoint(app, hook.id, { after: ago(HOUR) });
    assert.deepEqual(pluck(data, "msgId"), ids);
  });

  test("a message's destinations include deleted ones, and filter attempts", async (site, svix) => {
    const hooks = await inOrder(5, (n) =>
      svixHook(site, n ? 200 + n : 500, { uid: `hook-${n}`, policy: PATIENT }),
    );
    const { id } = await send(site);
    for (const hook of hooks) await hook.attempted(1);
    await svix.endpoint.delete(app, "hook-4");

    const list = (options) => svix.messageAttempt.listAttemptedDestinations(app, id, options);
    const { data } = await list();
    assert.deepEqual(idsOf({ data }).sort(), pluck(hooks, "id").sort());
    await assertPages(list, idsOf({ data }));
    const [waiting, done] = hooks.map((hook) => data.find(({ id }) => id === hook.id));
    assertHas(done, { uid: "hook-1", url: hooks[1].receiver.url, status: SUCCESS });
    assert.ok(waiting.nextAttempt > new Date() && !done.nextAttempt);

    const raw = async (path) => (await request(site, "GET", `/app/${app}/msg/${id}${path}`)).json;
    assert.deepEqual(codesOf(await raw("/attempt")).sort(), [201, 202, 203, 204, 500]);
    assert.deepEqual(codesOf(await raw("/endpoint/hook-2/attempt")), [202]);
    const to = (endpointId) => svix.messageAttempt.listByMsg(app, id, { endpointId });
    assert.deepEqual(codesOf(await to("hook-1")), [201]);
    await missing(to("unknown"));
  });

  test("deleting an attempt's content erases only its response", async (site, svix) => {
    const marks = range(2).map((n) => `response ${n} in ${site.environment}`);
    const script = inTurn({ status: 500, body: marks[0] }, { status: 200, body: marks[1] });
    const hook = await svixHook(site, script, { policy: retrying(1) });
    const { id } = await send(site);
    await hook.settled(1);
    const attempts = async () => (await svix.messageAttempt.listByMsg(app, id)).data.reverse();
    for (const [n, each] of (await attempts()).entries()) {
      assert.equal((await attempts())[n].response, marks[n]);
      await svix.messageAttempt.expungeContent(app, id, each.id);
      assert.deepEqual((await attempts())[n], { ...each, response: "EXPUNGED" });
      assert.deepEqual(await tablesHolding(site, marks[n]), []);
    }
  });
}

function statusTests(test) {
  test("an endpoint's messages show their statuses, and are filtered", async (site, svix) => {
    const { hook, ids } = await inEachStatus(site);
    const list = (options) => svix.messageAttempt.listAttemptedMessages(app, hook.id, options);
    const statuses = [PENDING, CANCELED, SENDING, FAIL, SUCCESS];
    const { data } = await list();
    assert.deepEqual(pluck(data, "status"), statuses);
    assert.equal(pluck(data, "statusText").join(), "pending,canceled,sending,fail,success");
    assert.ok(data[2].nextAttempt > new Date());
    assert.deepEqual(data[4].payload, { status: 200 });
    const all = statuses.map((status) => ids[status]);
    await assertPages(list, all, { opaque: true });

    const plain = { expandedStatuses: false };
    assertHas((await list(plain)).data[1], { status: FAIL, statusText: "fail" });
    const between = new Date(Number(data[3].timestamp) + 1);
    for (const [filter, wanted] of [
      ...statuses.map((status) => [{ status }, [ids[status]]]),
      [{ ...plain, status: FAIL }, [ids[CANCELED], ids[FAIL]]],
      [{ channel: "eu" }, [ids[PENDING]]],
      [{ eventTypes: ["last"] }, [ids[PENDING]]],
      [{ before: between }, all.slice(3)],
      [{ after: between }, all.slice(0, 3)],
    ]) {
      assert.deepEqual(idsOf(await list(filter)), wanted, JSON.stringify(filter));
    }
  });

  test("stats count the messages of a period by status", async (site, svix) => {
    const { hook } = await inEachStatus(site);
    const stats = (span) => svix.endpoint.getStats(app, hook.id, span);
    const each = (n) => ({ success: n, pending: n, sending: n, fail: n, canceled: n });
    assert.deepEqual(await stats(), each(1));
    assert.deepEqual(await stats({ until: ago(HOUR) }), each(0));
    assert.deepEqual(await stats({ since: ago(2 * HOUR), until: ago(HOUR) }), each(0));
    const always = { since: new Date("0001-01-01"), until: new Date("9999-01-01") };
    assert.deepEqual(await stats(always), each(1));
    await answers(stats({ since: ago(HOUR), until: ago(2 * HOUR) }), 400, "invalid_range");
  });

  test("stats refuse a period of over a million deliveries", async (site, svix) => {
    const hook = await svixHook(site, asAsked);
    await attempt(hook, 200);
    await skipDeliveries(site, hook, 1_000_000);
    await attempt(hook, 200);
    await answers(svix.endpoint.getStats(app, hook.id), 400, "invalid_range");
  });
}

function resendingTests(test) {
  test("a resend starts the retry schedule afresh", async (site, svix) => {
    const hook = await svixHook(site, inTurn(500, 500, 500), { uid: "crm", policy: retrying(1) });
    const { id } = await send(site, { eventId: "order-1" });
    await hook.settled(1);
    const resend = request(site, "POST", `/app/${app}/msg/order-1/endpoint/crm/resend`);
    assert.deepEqual(await answers(resend, 202), {});
    await hook.having(1, ({ state }) => state === "DELIVERED");
    const page = await svix.messageAttempt.listByMsg(app, id);
    assert.deepEqual(codesOf(page), [200, 500, 500, 500]);
    assert.deepEqual(pluck(page.data, "triggerType"), [0, 0, 0, 0]);
  });

  test("a resend reaches an endpoint that never had the message", async (site, svix) => {
    const id = await attempt(await svixHook(site));
    const late = await svixHook(site);
    await svix.messageAttempt.resend(app, id, late.id);
    assert.equal((await late.received(1))[0].headers["svix-id"], id);
  });

  test("a recovery sends the period's failures again before it answers", async (site, svix) => {
    const hook = await svixHook(site, asAsked, { policy: ONCE });
    const sibling = await svixHook(site, 500, { policy: ONCE });
    await attempt(hook, 500);
    const since = await until(() => Date.now() > hook.requests[0].at && new Date());
    await attempt(hook, 200);
    await attempt(hook, 500);
    await sibling.settled(3);
    await hook.pause();
    const owedAfter = async (span) => {
      const task = await svix.endpoint.recover(app, hook.id, span);
      assertHas(task, { task: "endpoint.recover", status: "finished" });
      return (await hook.deliveries()).map(({ settled_at }) => !settled_at);
    };
    const [long, none] = [{ since: ago(30 * DAY) }, [false, false, false]];
    assert.deepEqual(await owedAfter({ ...long, until: ago(HOUR) }), none);
    assert.deepEqual(await owedAfter({ since }), [false, false, true]);
    assert.deepEqual(await owedAfter(long), [true, false, true]);
    assert.deepEqual(pluck(await sibling.settled(3), "attempt_count"), [1, 1, 1]);
    await hook.resume();
    await hook.received(5);

    const path = `/app/${app}/endpoint/${hook.id}/recover`;
    await refusedFor(request(site, "POST", path, { body: {} }), "since");
  });
}

sharingSvix("Svix's attempts", {}, (test) => {
  attemptTests(test);
  statusTests(test);
  resendingTests(test);
});
