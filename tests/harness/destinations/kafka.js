import { writeFileSync } from "node:fs";
import { join } from "node:path";

import kafkajs from "kafkajs";

import { freePort } from "../ports.js";
import { run } from "../process.js";
import { until } from "../until.js";
import { installed, newName, Server } from "./server.js";

/** These start a short-lived JVM sooner, and keep it small. */
const SMALL_JVM = ["-Xmx256m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"];

const SETTINGS = {
  "process.roles": "broker,controller",
  "node.id": 1,
  "controller.listener.names": "CONTROLLER",
  "inter.broker.listener.name": "OWN",
  "auto.create.topics.enable": false,
  "offsets.topic.num.partitions": 1,
  "offsets.topic.replication.factor": 1,
  "group.initial.rebalance.delay.ms": 0,
  "log.cleaner.enable": false,
  "log.index.size.max.bytes": 1 << 20,
  "num.network.threads": 1,
  "num.io.threads": 2,
};

/**
 * @typedef {object} Listener
 * @property {"PLAINTEXT" | "SSL" | "SASL_SSL"} protocol SSL demands a client certificate.
 * @property {number} port
 * @property {string} [advertised] The host and port to which it sends clients, if not its own.
 */

/**
 * @typedef {object} Security
 * @property {{key: Buffer, cert: Buffer}} identity
 * @property {string} bundle The path of the authority of clients' certificates.
 * @property {{username: string, password: string}} login Works with every mechanism.
 */

/** @typedef {import("./server.js").Message & {key?: string, partition: number}} KafkaMessage */

/** One broker that is its own controller. */
export class Kafka {
  #client;

  /**
   * @param {Server} server
   * @param {number} port Takes anyone, without TLS.
   */
  constructor(server, port) {
    this.server = server;
    this.port = port;
    this.#client = new kafkajs.Kafka({
      brokers: [`127.0.0.1:${port}`],
      logLevel: kafkajs.logLevel.NOTHING,
      connectionTimeout: 30_000,
      retry: { initialRetryTime: 50, maxRetryTime: 1000, retries: 60 },
    });
  }

  /**
   * @param {{partitions?: number, maxBytes?: number}} [options]
   * @returns {Promise<string>} The name of a new topic, which is ready for records.
   */
  async createTopic({ partitions = 1, maxBytes } = {}) {
    const topic = newName();
    const configEntries = maxBytes ? [{ name: "max.message.bytes", value: `${maxBytes}` }] : [];
    const topics = [{ topic, numPartitions: partitions, configEntries }];
    await this.#asAdmin((admin) => admin.createTopics({ topics, waitForLeaders: false }));
    const answers = () => this.count(topic).then(Number.isInteger, () => false);
    await until(answers, "a new topic to have a leader");
    return topic;
  }

  /**
   * @param {string} topic
   * @returns {Promise<number>} How many records it holds.
   */
  async count(topic) {
    const partitions = await this.#asAdmin((admin) => admin.fetchTopicOffsets(topic));
    return partitions.reduce((sum, { high }) => sum + Number(high), 0);
  }

  /**
   * @param {string} topic
   * @returns {Promise<KafkaMessage[]>} Its records so far, each partition's in order.
   */
  async read(topic) {
    const count = await this.count(topic);
    /** @type {KafkaMessage[]} */
    const messages = [];
    if (count === 0) return messages;
    const consumer = this.#client.consumer({ groupId: newName(), maxWaitTimeInMs: 50 });
    try {
      await consumer.subscribe({ topic, fromBeginning: true });
      await consumer.run({
        autoCommit: false,
        async eachMessage({ partition, message: { key, value, headers } }) {
          const texts = Object.entries(headers).map(([name, bytes]) => [name, String(bytes)]);
          const text = value.toString();
          messages.push({
            text,
            headers: Object.fromEntries(texts),
            key: key?.toString(),
            partition,
          });
        },
      });
      await until(() => messages.length >= count, `${count} records of ${topic}`, 120_000);
    } finally {
      await consumer.disconnect();
    }
    return messages;
  }

  /**
   * @template T
   * @param {(admin: import("kafkajs").Admin) => Promise<T>} work
   */
  async #asAdmin(work) {
    const admin = this.#client.admin();
    await admin.connect();
    return work(admin).finally(() => admin.disconnect());
  }
}

/**
 * @param {string} home
 * @param {Security} security
 */
function securitySettings(home, { identity, bundle, login }) {
  writeFileSync(join(home, "identity.pem"), Buffer.concat([identity.key, identity.cert]));
  const modules = "org.apache.kafka.common.security";
  const scram = `${modules}.scram.ScramLoginModule required;`;
  const plain = `${modules}.plain.PlainLoginModule required user_${login.username}="${login.password}";`;
  return {
    "ssl.keystore.type": "PEM",
    "ssl.keystore.location": join(home, "identity.pem"),
    "ssl.truststore.type": "PEM",
    "ssl.truststore.location": bundle,
    "ssl.client.auth": "required",
    "sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-256,SCRAM-SHA-512",
    "listener.name.sasl.plain.sasl.jaas.config": plain,
    "listener.name.sasl.scram-sha-256.sasl.jaas.config": scram,
    "listener.name.sasl.scram-sha-512.sasl.jaas.config": scram,
  };
}

/**
 * @param {import("../scope.js").Scope} scope
 * @param {object} [options]
 * @param {Record<string, Listener>} [options.listeners] Further ones, by name. One that takes
 *   logins must be named SASL.
 * @param {Security} [options.security]
 * @param {string[]} [options.jvm] Flags.
 * @returns {Promise<Kafka>}
 */
export async function startKafka(scope, { listeners = {}, security, jvm = SMALL_JVM } = {}) {
  const home = scope.directory();
  const [port, controller] = [await freePort(), await freePort()];
  /** @type {[string, Listener][]} */
  const all = Object.entries({
    OWN: { protocol: "PLAINTEXT", port },
    CONTROLLER: { protocol: "PLAINTEXT", port: controller },
    ...listeners,
  });
  const settings = {
    ...SETTINGS,
    ...(security && securitySettings(home, security)),
    "log.dirs": join(home, "data"),
    "controller.quorum.voters": `1@127.0.0.1:${controller}`,
    listeners: all.map(([name, it]) => `${name}://127.0.0.1:${it.port}`),
    "advertised.listeners": all.map(
      ([name, it]) => `${name}://${it.advertised ?? `127.0.0.1:${it.port}`}`,
    ),
    "listener.security.protocol.map": all.map(([name, it]) => `${name}:${it.protocol}`),
  };
  const file = join(home, "server.properties");
  const lines = Object.entries(settings).map(([name, value]) => `${name}=${value}\n`);
  writeFileSync(file, lines.join(""));

  const java = ["-XX:-UsePerfData", `-Djava.io.tmpdir=${home}`, "-cp", `${installed("kafka")}/*`];
  const users = (security ? [256, 512] : []).flatMap((bits) => {
    const { username, password } = security.login;
    return ["--add-scram", `SCRAM-SHA-${bits}=[name=${username},password=${password}]`];
  });
  const format = ["format", "--cluster-id", "cG9zdGVybi10ZXN0LWthZg", "--config", file, ...users];
  await run("java", [...SMALL_JVM, ...java, "kafka.tools.StorageTool", ...format]);
  const command = ["java", ...jvm, ...java, "kafka.Kafka", file];
  return new Kafka(await new Server(scope, command, /Kafka Server started/).start(), port);
}
