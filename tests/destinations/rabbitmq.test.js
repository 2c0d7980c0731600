import assert from "node:assert/strict";

import { pluck, verify } from "../e2e/support.js";
import { MAX_MESSAGE_BYTES, startRabbitMq } from "../harness/destinations/rabbitmq.js";
import { newName } from "../harness/destinations/server.js";
import { createAuthority } from "../harness/index.js";
import { startDoor } from "./door.js";
import { keepsPromises } from "./promises.js";
import { against, assertUnfit, idOf, ONCE, Outlet, payloadOfSize, remembering } from "./support.js";

async function startBroker(scope) {
  const authority = await createAuthority(scope);
  const rabbit = await startRabbitMq(scope, { identity: await authority.issue("IP:127.0.0.1") });
  return { rabbit, authority, door: await startDoor(scope, rabbit.port) };
}

async function open({ rabbit, door }, _, options = {}) {
  const queue = await rabbit.createQueue(options);
  return {
    queue,
    door,
    fields: (address = door.address) => ({
      kind: "RABBITMQ",
      url: `amqp://${address}/events`,
      login: rabbit.login,
      rabbitmq: { routing_key: queue },
    }),
    read: remembering(() => rabbit.take(queue, options.vhost)),
  };
}

// An endpoint on a new topic exchange, whose queue is bound to `pattern`.
async function onExchange(site, broker, pattern) {
  const [destination, exchange] = [await open(broker), newName()];
  await broker.rabbit.onChannel(async (channel) => {
    await channel.assertExchange(exchange, "topic");
    await channel.bindQueue(destination.queue, exchange, pattern);
  });
  const policy = { ...ONCE.policy, breaker_threshold: 0 };
  return Outlet.create(site, destination, { rabbitmq: { exchange }, policy });
}

against("RabbitMQ", startBroker, (test) => {
  keepsPromises(test, {
    name: "RabbitMQ",
    open,
    credentials: ["login.username", "login.password"],
  });

  test("RabbitMQ: a message is persistent JSON, and its type is its routing key", async (site, broker) => {
    const outlet = await onExchange(site, broker, "invoice.*");
    await site.emit({ type: "invoice.paid" });
    const [message] = await outlet.delivered(1);
    const { deliveryMode, contentType, messageId } = message.properties;
    assert.deepEqual(
      [deliveryMode, contentType, messageId],
      [2, "application/json", idOf(message)],
    );
    assert.equal(message.fields.routingKey, "invoice.paid");
  });

  test("RabbitMQ: an unroutable message fails, and those sent beside it do not", async (site, broker) => {
    const outlet = await onExchange(site, broker, "invoice.*");
    await site.emitMany(30, (n) => ({ type: n % 3 ? "invoice.paid" : "user.created" }));
    const deliveries = await outlet.settled(30);
    for (const { type, attempts } of deliveries) {
      assert.match(attempts[0].error, type === "user.created" ? /unroutable/ : /^$/);
    }
    const delivered = deliveries.filter(({ state }) => state === "DELIVERED");
    assert.deepEqual((await outlet.read()).map(idOf).sort(), pluck(delivered, "id").sort());
  });

  test("RabbitMQ: a message that a full queue rejects is not delivered", async (site, broker) => {
    const limits = { "x-max-length": 1, "x-overflow": "reject-publish" };
    const outlet = await Outlet.create(site, await open(broker, site, { arguments: limits }), ONCE);
    for (const count of [1, 2]) {
      await site.emit();
      await outlet.settled(count);
    }
    const reasons = pluck(await outlet.deliveries(), "exhausted_reason");
    assert.deepEqual(reasons, ["EXHAUSTED_REASON_UNSPECIFIED", "OUT_OF_ATTEMPTS"]);
  });

  test("RabbitMQ: a missing exchange or virtual host is a failure that names it", async (site, broker) => {
    const destination = await open(broker);
    for (const fields of [
      { rabbitmq: { exchange: "absent" } },
      { url: `amqp://${broker.door.address}/absent` },
    ]) {
      const outlet = await Outlet.create(site, destination, { ...fields, ...ONCE });
      assert.match((await outlet.tested()).error, /absent/);
    }
  });

  for (const path of ["", "/", "/%2F"]) {
    test(`RabbitMQ: the path "${path}" means the default virtual host`, async (site, broker) => {
      const queue = await open(broker, site, { vhost: "/" });
      const url = `amqp://${broker.door.address}${path}`;
      const outlet = await Outlet.create(site, queue, { url, ...ONCE });
      await site.emit();
      assert.equal((await outlet.delivered(1)).length, 1);
    });
  }

  test("RabbitMQ: a message over the broker's limit is unfit", async (site, broker) => {
    const outlet = await Outlet.create(site, await open(broker));
    await assertUnfit(outlet, { payload: payloadOfSize(MAX_MESSAGE_BYTES) }, /large/i);
  });

  test("RabbitMQ: messages that are sent beside an unfit one arrive", async (site, broker) => {
    const outlet = await Outlet.create(site, await open(broker), {
      policy: { breaker_threshold: 0 },
    });
    await site.emitMany(8, (n) => (n === 1 ? { payload: payloadOfSize(MAX_MESSAGE_BYTES) } : {}));
    const undelivered = (await outlet.settled(8)).filter(({ state }) => state !== "DELIVERED");
    assert.deepEqual(pluck(undelivered, "sequence"), [2]);
    assert.equal(new Set((await outlet.read()).map(idOf)).size, 7);
  });

  test("RabbitMQ: TLS works with the broker's authority and name, and not without", async (site, broker) => {
    const destination = await open(broker);
    const tls = { ca_certificates: broker.authority.pem };
    const at = (host, fields) => {
      const url = `amqps://${host}:${broker.rabbit.tlsPort}/events`;
      return Outlet.create(site, destination, { url, ...fields, ...ONCE });
    };
    for (const outlet of [await at("127.0.0.1"), await at("localhost", { tls })]) {
      assert.match((await outlet.tested()).error, /certificate/i);
    }
    const outlet = await at("127.0.0.1", { tls });
    await outlet.tested();
    const messages = await outlet.delivered(1);
    assert.equal(messages.length, 1);
    verify(outlet.secret, messages[0]);
  });
});
