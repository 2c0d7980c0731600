// What a token from Svix's app portal access sees and sets.

import assert from "node:assert/strict";

import { millis, until } from "../harness/index.js";
import { ONCE } from "./history-support.js";
import { HIDDEN, show, SHOWN } from "./portal-support.js";
import { inbox } from "./pull-support.js";
import { assertBetween, HOUR, pluck } from "./support.js";
import {
  answers,
  app,
  assertHas,
  forbidden,
  idsOf,
  missing,
  originOf,
  refusedFor,
  request,
  send,
  sharingSvix,
  svixHook,
  svixOf,
} from "./svix-support.js";

// Catalogues one type for customers and one that is not, and gives a client with a portal's token.
async function openPortal(site) {
  await show(site, SHOWN.type);
  await show(site, HIDDEN.type, false);
  return svixOf(site, (await svixOf(site).authentication.appPortalAccess(app, {})).token);
}

sharingSvix("a token of Svix's app portal", {}, (test) => {
  test("opens Postern's portal, for as long as `expiry` says", async (site, svix) => {
    const access = (fields) => svix.authentication.appPortalAccess(app, fields);
    const { url, token } = await access({ expiry: 7200 });
    assert.equal(new URL(url, originOf(site)).href, `${originOf(site)}/portal#token=${token}`);
    const key = await site.postern.client(token).getOwnKey();
    assertHas(key, { tenant: app, portal: true });
    assertBetween(millis(key.expires_at) - millis(key.created_at), 1.9 * HOUR, 2.1 * HOUR);
    for (const expiry of [-1, 8 * 24 * 3600]) await refusedFor(access({ expiry }), "expiry");
  });

  test("can make its application", async (site, svix) => {
    const application = { name: "Globex", uid: "globex" };
    await missing(svix.authentication.appPortalAccess("globex", {}));
    const { token } = await svix.authentication.appPortalAccess("globex", { application });
    assertHas(await svix.application.get("globex"), application);
    assertHas(await site.postern.client(token).getOwnKey(), { tenant: "globex" });
  });

  test("changes nothing if it is read-only", async (site, svix) => {
    const { id } = await svixHook(site);
    const { token } = await svix.authentication.appPortalAccess(app, { readOnly: true });
    const { endpoint } = svixOf(site, token);
    await forbidden(endpoint.delete(app, id));
    assert.deepEqual(idsOf(await endpoint.list(app)), [id]);
  });

  test("ends at a logout, and no other does", async (site, svix) => {
    const [{ token: key }, other] = [
      await svix.authentication.dashboardAccess(app),
      await openPortal(site),
    ];
    const list = () => request(site, "GET", `/app/${app}/msg`, { key });
    await answers(list(), 200);
    await svixOf(site, key).authentication.logout();
    await until(async () => (await list()).status === 401, "the token to stop working");
    assert.deepEqual(idsOf(await other.message.list(app)), []);
  });

  test("sees nothing of a hidden type, or of a scheduled message", async (site, svix) => {
    const { eventType, message, messageAttempt, endpoint } = await openPortal(site);
    const hook = await svixHook(site, 500, { policy: ONCE });
    const shown = await site.emit(SHOWN);
    const hidden = await site.emit({ ...HIDDEN, idempotency_key: "code" });
    const unlisted = (await send(site, { eventType: "unlisted" })).id;
    const scheduled = (await send(site, { deliverAt: new Date(Date.now() + HOUR) })).id;
    await hook.settled(3);

    assert.deepEqual(pluck((await eventType.list()).data, "name"), [SHOWN.type]);
    await missing(eventType.get(HIDDEN.type));
    assert.deepEqual(idsOf(await message.list(app)), [shown]);
    assert.deepEqual(idsOf(await message.list(app, { eventTypes: [HIDDEN.type] })), []);
    assert.deepEqual(idsOf(await messageAttempt.listAttemptedMessages(app, hook.id)), [shown]);
    const attempts = await messageAttempt.listByEndpoint(app, hook.id, { withMsg: true });
    assert.deepEqual(pluck(attempts.data, "msgId"), [shown]);

    const [attempt] = idsOf(await svix.messageAttempt.listByMsg(app, hidden));
    for (const id of [hidden, "code", unlisted, scheduled]) {
      await missing(message.get(app, id));
      await missing(messageAttempt.listByMsg(app, id));
      await missing(messageAttempt.listAttemptedDestinations(app, id));
      await missing(messageAttempt.resend(app, id, hook.id));
    }
    for (const id of [hidden, shown]) await missing(messageAttempt.get(app, id, attempt));

    await hook.pause();
    await endpoint.recover(app, hook.id, { since: new Date(0) });
    const owed = (await hook.deliveries()).filter(({ settled_at }) => !settled_at);
    assert.deepEqual(pluck(owed, "event_id"), [shown]);
  });

  test("sees nothing of internal, pull or all-tenants endpoints", async (site, svix) => {
    const { endpoint, messageAttempt } = await openPortal(site);
    const own = await svixHook(site, 200, { metadata: { tier: "gold" } });
    const internal = await site.hook(200, { tenant: app, internal: true, external_id: "own" });
    const [everyones, box] = [await site.hook(), await inbox(site, { tenant: app })];
    const id = await site.emit(SHOWN);
    await box.ack(await box.take(1));
    for (const hook of [own, internal, everyones]) await hook.settled(1);

    for (const page of [
      await endpoint.list(app),
      await messageAttempt.listAttemptedDestinations(app, id),
    ]) {
      assert.deepEqual(idsOf(page), [own.id]);
      assert.doesNotMatch(JSON.stringify(page), /gold/);
    }
    const attempts = await messageAttempt.listByMsg(app, id);
    assert.deepEqual(pluck(attempts.data, "endpointId"), [own.id]);
    for (const name of [internal.id, "own", everyones.id, box.id]) {
      await missing(endpoint.get(app, name));
      await missing(endpoint.patch(app, name, { description: "Mine" }));
      await missing(endpoint.rotateSecret(app, name, {}));
      await missing(endpoint.delete(app, name));
      await missing(messageAttempt.listByEndpoint(app, name));
      await missing(messageAttempt.listAttemptedMessages(app, name));
      await missing(messageAttempt.resend(app, id, name));
    }

    // The host sees the internal one too, but the others are no application's endpoints.
    const { data } = await svix.messageAttempt.listByMsg(app, id);
    assert.deepEqual(pluck(data, "endpointId").sort(), [own.id, internal.id].sort());
    const attempt = data.find(({ endpointId }) => endpointId === internal.id);
    await missing(messageAttempt.get(app, id, attempt.id));
  });

  test("a tenant's key cannot read or change an internal endpoint either", async (site) => {
    const answer = { status: 500, body: "private" };
    const hook = await site.hook(answer, { tenant: app, internal: true, policy: ONCE });
    const { id } = await send(site);
    await hook.settled(1);
    const key = { tenant: app, permissions: ["READ", "MANAGE_ENDPOINTS"] };
    const { endpoint, messageAttempt } = svixOf(site, (await site.api.createKey({ key })).secret);
    for (const page of [
      await endpoint.list(app),
      await messageAttempt.listAttemptedDestinations(app, id),
      await messageAttempt.listByMsg(app, id),
      await messageAttempt.listByEndpoint(app, hook.id),
    ]) {
      assert.equal(page.data.length, 1);
      assert.doesNotMatch(JSON.stringify(page), /private|127\.0\.0\.1/);
    }
    await forbidden(endpoint.patchHeaders(app, hook.id, { headers: { a: "b" } }));
    await forbidden(messageAttempt.resend(app, id, hook.id));
  });

  test("makes endpoints that get only customers' types, in Svix's format", async (site, svix) => {
    const { endpoint } = await openPortal(site);
    const { receiver } = await site.hook(200, { tenant: "globex" });
    const { url } = receiver;
    const { id } = await endpoint.create(app, { url });
    assertHas(await site.api.getEndpoint({ id }), { customer_types_only: true });
    const hidden = await site.emit(HIDDEN);
    const shown = await site.emit(SHOWN);
    assert.equal((await receiver.received(1))[0].headers["svix-id"], shown);
    await answers(svix.messageAttempt.resend(app, hidden, id), 400, "generic_error");
    assert.deepEqual((await site.api.listDeliveries({ event_id: hidden })).deliveries, []);
    await refusedFor(endpoint.create(app, { url, filterTypes: [HIDDEN.type] }), "filterTypes");
  });

  test("sets only what the portal can, and never sends a header elsewhere", async (site, svix) => {
    const { endpoint } = await openPortal(site);
    const hook = await svixHook(site, 200, { headers: { a: "private" } });
    const { url } = hook.receiver;
    for (const fields of [{ uid: "a" }, { metadata: { a: "b" } }, { throttleRate: 1 }]) {
      await forbidden(endpoint.create(app, { url, ...fields }));
      await forbidden(endpoint.patch(app, hook.id, fields));
    }
    await forbidden(endpoint.patch(app, hook.id, { disabled: true }));
    const { detail } = await answers(endpoint.patch(app, hook.id, { url: `${url}?moved` }), 400);
    assert.match(detail, /headers/);
    assert.deepEqual((await svix.endpoint.list(app)).data, [hook.endpoint]);

    await svix.endpoint.patch(app, hook.id, { disabled: true });
    await forbidden(endpoint.patch(app, hook.id, { disabled: false }));
  });
});
