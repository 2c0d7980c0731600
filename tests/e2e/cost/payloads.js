// Transformations, schemas, searches and notices, in the environment that has the history.

import assert from "node:assert/strict";

import { until } from "../../harness/index.js";
import { startSmtp } from "../../harness/smtp.js";
import { ageFailures, OLD_TENANT, OLD_TYPE, OLD_VALUE } from "../../harness/storage/index.js";
import { finish, ONCE } from "../history-support.js";
import { inTurn } from "../support.js";

const tenant = "reshaped";
const transformation = "function handler(webhook) { return webhook; }";
const ORDER = {
  name: "order",
  schema: '{"required": ["id"]}',
  schema_mode: "ENFORCE",
  search: ["/id"],
};

// Each step is given the Site.
export const PAYLOADS = {
  async transforming(site) {
    const { api } = site;
    const hook = await site.hook(inTurn(500), { tenant, types: ["a"], transformation });
    const event_id = await site.emit({ tenant, type: "a" });
    const [{ id }] = await hook.settled(1);
    await api.getDelivery({ id });
    await api.retryDelivery({ id, transform_again: true });
    await hook.received(3);
    await hook.settled(1);
    await api.previewTransformation({ endpoint_id: hook.id, event_id });
    await api.getPortal();
  },

  async checking(site) {
    const { api } = site;
    await api.setType({ type: ORDER });
    await api.checkPayload({ type: ORDER.name, payload: "{}" });
    await api.checkEvents({ type: OLD_TYPE, schema: "{}" });
    const hook = await site.hook(200, { tenant, types: [ORDER.name] });
    const id = await site.emit({ tenant, type: ORDER.name, payload: "{}" });
    await site.emit({ tenant, type: ORDER.name, payload: '{"id": 7}' });
    await hook.settled(1);
    await until(async () => (await api.getEvent({ id })).schema_violation);
  },

  async searching({ api }) {
    const count = async (filter) => (await api.listEvents(filter)).events.length;
    assert.equal(await count({ value: OLD_VALUE }), 50);
    assert.equal(await count({ value: "7", tenant }), 1);
    for (const scope of [{}, { tenant: OLD_TENANT }]) {
      assert.equal(await count({ ...scope, idempotency_key: "key 7" }), 1);
      assert.equal(await count({ ...scope, value: "unused" }), 0);
    }
    assert.equal(await count({ contains: "unused" }), 0);
  },

  async noticing(site) {
    const { api } = site;
    const server = await startSmtp(site.t);
    const endpoint = { kind: "EMAIL", url: server.url, mail_from: "hooks@host.invalid" };
    const mailer = await api.createEndpoint({ endpoint });
    await api.setTenant({ tenant: { id: tenant, contact_email: "ops@acme.invalid" } });
    const hook = await site.hook(inTurn(500), { tenant, types: ["b"], policy: ONCE });
    await site.emit({ tenant, type: "b" });
    const [{ id }] = await hook.settled(1);
    await ageFailures(site, hook, "2 hours");
    await api.runChore({ name: "notices" });
    await server.received(2);
    await api.retryDelivery({ id });
    await hook.having(1, ({ state }) => state === "DELIVERED");
    await api.runChore({ name: "notices" });
    await server.received(3);
    await api.deleteEndpoint({ id: mailer.id });
  },

  async purging({ api }) {
    await finish(api.purgeTenant, { tenant, confirm: tenant });
  },
};
