import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";

import { Webhook } from "standardwebhooks";

import { startReceiver, test, until } from "../harness/index.js";
import { countEvents } from "../harness/storage/index.js";
import { LANGUAGES, startHost } from "./support.js";

const ITEM = `a 12" Zoë's lamp'); --`;
const newSecret = () => `whsec_${randomBytes(24).toString("base64")}`;

for (const [language, { sql, rpc, receiver }] of Object.entries(LANGUAGES)) {
  test(`${language}: an order and its event commit together, or neither does`, async (t) => {
    const { postern, run } = await startHost(t);
    const hook = await startReceiver(t);
    await postern.endpoint(hook, { tenant: "acme" });
    // A second order of one item fails at its commit, which is after emit() has run.
    await postern.db.query("ALTER TABLE orders ADD UNIQUE (item) DEFERRABLE INITIALLY DEFERRED");

    const { stdout } = await run([...sql, "acme", ITEM]);
    const [{ json }] = await hook.received(1);
    assert.equal(json.event_id, stdout.trim());
    assert.deepEqual([json.type, json.data], ["order.placed", { order: 1, item: ITEM }]);

    await assert.rejects(run([...sql, "acme", ITEM]), /orders_item_key/);
    // Nor is an order kept whose event is refused.
    await assert.rejects(run([...sql, "t".repeat(256), "a desk"]), /tenant: /);
    assert.equal(await postern.db.count("orders"), 1);
    assert.equal(await countEvents(postern), 1);
  });

  test(`${language}: Emit through the client makes one event, however often it runs`, async (t) => {
    const { postern, run } = await startHost(t);
    const hook = await startReceiver(t);
    await postern.endpoint(hook, { tenant: "acme" });

    const { stdout } = await run([...rpc, "acme", "7"]);
    assert.equal((await run([...rpc, "acme", "7"])).stdout, stdout);
    const [{ json }] = await hook.received(1);
    assert.equal(json.event_id, stdout.trim());
    assert.deepEqual([json.type, json.data], ["order.shipped", { order: 7 }]);

    const env = { POSTERN_API_KEY: "mistyped" };
    await assert.rejects(run([...rpc, "acme", "8"], { env }), /unauthenticated/i);
    assert.equal(await countEvents(postern), 1);
  });

  test(`${language}: the receiver stores a webhook once, and refuses a forged one`, async (t) => {
    const { postern, start } = await startHost(t);
    const { db, api } = postern;
    const secret = newSecret();
    const server = start(receiver, { WEBHOOK_SECRET: secret, PORT: "0" });
    const [, origin] = await server.logged(/on (http:\S+)\n/);
    const url = `${origin}/webhooks`;
    const endpoint = await postern.endpoint({ url }, { secret, policy: { breaker_threshold: 0 } });
    const statuses = async () => {
      const [delivery] = await postern.deliveries(endpoint);
      const { attempts } = delivery ? await api.getDelivery({ id: delivery.id }) : { attempts: [] };
      return attempts.map(({ status_code }) => status_code);
    };

    // Work that fails must not use up its nonce.
    await db.query("ALTER TABLE inbox ADD CONSTRAINT closed CHECK (false)");
    await postern.emit("order.placed", `{ "item":\t${JSON.stringify(ITEM)} }`);
    await until(async () => (await statuses()).includes(500));
    await db.query("ALTER TABLE inbox DROP CONSTRAINT closed");
    await postern.drained();

    await api.retryDelivery({ id: (await postern.deliveries(endpoint))[0].id });
    await postern.drained();
    assert.deepEqual((await statuses()).slice(-2), [204, 204]);

    const body = '{"type":"forged","data":{}}';
    const post = async (key, time) => {
      const headers = {
        "content-type": "application/json",
        "webhook-id": "dlv_forged",
        "webhook-timestamp": String(Math.floor(time / 1000)),
        "webhook-signature": new Webhook(key).sign("dlv_forged", new Date(time), body),
      };
      return (await fetch(url, { method: "POST", headers, body })).status;
    };
    assert.equal(await post(newSecret(), Date.now()), 401);
    assert.equal(await post(secret, Date.now() - 3_600_000), 401);
    assert.equal((await fetch(url, { method: "POST" })).status, 401);

    const { rows } = await db.query("SELECT type, data FROM inbox");
    assert.deepEqual(rows, [{ type: "order.placed", data: { item: ITEM } }]);
  });
}
