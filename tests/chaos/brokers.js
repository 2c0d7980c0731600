import { startKafka } from "../harness/destinations/kafka.js";
import { startRabbitMq } from "../harness/destinations/rabbitmq.js";

/**
 * @typedef {object} Broker
 * @property {import("../harness/destinations/server.js").Server} server
 * @property {() => Promise<{fields: object, read: () => Promise<any[]>}>} open Makes a topic or a
 *   queue. It gives an endpoint's fields for it, and a way to read it once the run is over.
 */

/** @type {Record<string, (scope: import("../harness/scope.js").Scope) => Promise<Broker>>} */
export const BROKERS = {
  async kafka(scope) {
    const kafka = await startKafka(scope);
    const open = async () => {
      const topic = await kafka.createTopic({ partitions: 3 });
      const fields = { kind: "KAFKA", url: `kafka://127.0.0.1:${kafka.port}/${topic}` };
      return { fields, read: () => kafka.read(topic) };
    };
    return { server: kafka.server, open };
  },

  async rabbitmq(scope) {
    const rabbit = await startRabbitMq(scope);
    const open = async () => {
      const routing_key = await rabbit.createQueue();
      const url = `amqp://127.0.0.1:${rabbit.port}/events`;
      const fields = { kind: "RABBITMQ", url, login: rabbit.login, rabbitmq: { routing_key } };
      return { fields, read: () => rabbit.take(routing_key) };
    };
    return { server: rabbit.server, open };
  },
};

export const BROKER_ENDPOINTS = [
  { name: "everything-brokered", types: ["*"] },
  { name: "acme-brokered-ordered", tenant: "acme", types: ["*"], ordered: true },
];

/**
 * Nothing reads from the broker during the run, so each message must outlast its crashes.
 *
 * @param {import("./cluster.js").Cluster} cluster
 * @param {import("./receivers.js").Receivers} receivers
 * @returns {Promise<() => Promise<void>>} Notes what the broker holds, in the broker's order.
 */
export async function registerBroker({ postern, broker }, receivers) {
  const readers = [];
  for (const { name, ...subscription } of BROKER_ENDPOINTS) {
    const { fields, read } = await broker.open();
    const endpoint = await postern.endpoint(fields, { ...fields, ...subscription });
    readers.push(async () => {
      const deliveries = await postern.deliveries(endpoint);
      const attempts = new Map(deliveries.map(({ id, attempt_count }) => [id, attempt_count]));
      for (const message of await read()) {
        const receipt = receivers.noteMessage(name, endpoint.secret, message);
        receipt.attempts = attempts.get(receipt.id);
        receivers.accept(receipt);
      }
    });
  }
  return async () => {
    for (const read of readers) await read();
  };
}
