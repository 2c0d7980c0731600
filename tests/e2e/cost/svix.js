// Calls of the Svix API, in the environment that has the history. Each is aimed both at a new
// application and at the one that owns the history.

import assert from "node:assert/strict";

import { OLD_TENANT, OLD_TYPE } from "../../harness/storage/index.js";
import { ONCE } from "../history-support.js";
import { ago, DAY, inTurn } from "../support.js";
import { conflicts, svixHook, svixOf } from "../svix-support.js";

const NEW_TENANT = "newcomer";
const eventType = "svix.event";

const TIMES = [{}, { before: ago(10 * DAY) }, { after: ago(10 * DAY) }];
const OF_MESSAGES = [...TIMES, { channel: "unused" }, { eventTypes: ["unused"] }];
const OF_DELIVERIES = [...OF_MESSAGES, ...[0, 1, 2, 3, 4].map((status) => ({ status }))];

// Reads a list with each filter, and goes one page on and one back. Returns the first item.
async function browse(list, filters = [{}]) {
  for (const filter of filters) {
    const { iterator } = await list(filter);
    const { prevIterator } = await list({ ...filter, iterator });
    await list({ ...filter, iterator: prevIterator });
  }
  return (await list({})).data[0];
}

async function readEndpoint({ endpoint, message, messageAttempt }, app, { id }) {
  // A period's stats read all of its deliveries, so this one is short.
  await endpoint.getStats(app, id, { since: ago(11 * DAY), until: ago(10 * DAY) });
  await endpoint.getStats(app, id, { since: ago(DAY) });
  const attempts = (filter) => messageAttempt.listByEndpoint(app, id, { ...filter, withMsg: true });
  await browse(attempts, [...OF_DELIVERIES, { statusCodeClass: 300 }]);
  const messages = (filter) => messageAttempt.listAttemptedMessages(app, id, filter);
  const newest = await browse(messages, OF_DELIVERIES);
  await message.get(app, newest.eventId ?? newest.id);
  await browse((filter) => messageAttempt.listAttemptedDestinations(app, newest.id, filter));
  await browse((filter) => messageAttempt.listByMsg(app, newest.id, filter));
}

async function useApplication(site, app, oldHooks) {
  const svix = svixOf(site);
  const { application, endpoint, message, messageAttempt } = svix;
  const { id } = await application.getOrCreate({ name: "A", uid: app });
  await application.patch(id, { name: "B" });

  const fields = { uid: "crm", filterTypes: [eventType], policy: ONCE };
  const hook = await svixHook(site, inTurn(500), fields, app);
  const imported_id = "ep_1srOrx2ZWZBpBUvZwXKQmoEYga2";
  await site.hook(200, { tenant: app, imported_id, types: ["unused"] });
  await endpoint.get(app, imported_id);
  await endpoint.patchHeaders(app, "crm", { headers: { a: "b" } });
  await browse((filter) => endpoint.list(app, { ...filter, limit: 1 }));

  const sent = { eventType, payload: {}, eventId: "order-1" };
  await message.create(id, sent);
  await conflicts(message.create(app, sent));
  await hook.settled(1);
  await endpoint.recover(app, "crm", { since: ago(30 * DAY) });
  await hook.attempted(1, 2);
  await messageAttempt.resend(app, sent.eventId, "crm");
  await messageAttempt.resend(app, sent.eventId, imported_id);
  await hook.attempted(1, 3);
  await endpoint.sendExample(app, "crm", { eventType: "svix.ping" });
  await hook.settled(2);

  await browse((filter) => message.list(app, filter), [...OF_MESSAGES, { eventTypes: [OLD_TYPE] }]);
  for (const each of [hook, ...oldHooks]) await readEndpoint(svix, app, each);
  const { data } = await messageAttempt.listByMsg(app, sent.eventId);
  await messageAttempt.get(app, sent.eventId, data[0].id);
  await messageAttempt.expungeContent(app, sent.eventId, data[0].id);
  await message.expungeContent(app, sent.eventId);
  const scheduled = await message.create(app, { eventType, payload: {}, deliverAt: ago(-DAY) });
  await message.expungeContent(app, scheduled.id);

  const { token } = await svix.authentication.appPortalAccess(app, {});
  const portal = svixOf(site, token);
  await portal.message.list(app);
  for (const each of [hook, ...oldHooks]) await portal.messageAttempt.listByEndpoint(app, each.id);
  await portal.authentication.logout();
}

// It is given the Site, and `old`: the history's `count` of rows and its two endpoints.
export async function callSvix(site, old) {
  const svix = svixOf(site);
  await svix.eventType.create({ name: eventType, description: "" });
  await svix.eventType.patch(eventType, { deprecated: true });
  await browse((filter) => svix.eventType.list(filter));

  await useApplication(site, NEW_TENANT, []);
  await useApplication(site, OLD_TENANT, [old.settled, old.owing]);
  await browse((filter) => svix.application.list(filter), [{}, { order: "descending" }]);
  assert.equal((await svix.application.list()).done, false);

  // This message is one of the history's, and is still owed.
  await svix.message.expungeContent(OLD_TENANT, "key 1");
  await svix.endpoint.recover(OLD_TENANT, old.settled.id, { since: ago(0.5 * DAY) });
  await svix.eventType.delete(eventType, { expunge: true });
  await svix.application.delete(NEW_TENANT);
}
