import { writeFileSync } from "node:fs";
import { join } from "node:path";

import amqp from "amqplib";

import { freePort } from "../ports.js";
import { newName, Server } from "./server.js";

/** The largest message that the broker takes. */
export const MAX_MESSAGE_BYTES = 128 << 10;

/** @typedef {import("./server.js").Message & {fields: any, properties: any}} RabbitMessage */

/** One node, whose user may use the virtual hosts `/` and `events`. */
export class RabbitMq {
  /** @type {Server} */
  server;
  /** @type {number} */
  port;
  /** @type {number | undefined} */
  tlsPort;
  login = { username: "postern", password: newName() };

  /**
   * @template T
   * @param {(channel: any) => Promise<T>} work
   * @param {string} [vhost]
   */
  async onChannel(work, vhost = "events") {
    const address = { hostname: "127.0.0.1", port: this.port, vhost };
    const connection = await amqp.connect({ ...address, ...this.login }, { noDelay: true });
    // A broken connection fails the calls that wait on it, and only a close would wait for ever.
    const closed = new Promise((resolve) => connection.on("error", () => {}).on("close", resolve));
    try {
      return await work(await connection.createChannel());
    } finally {
      await Promise.race([connection.close().catch(() => {}), closed]);
    }
  }

  /**
   * @param {{name?: string, vhost?: string, arguments?: object}} [options]
   * @returns {Promise<string>} The name of a new durable queue.
   */
  async createQueue({ name = newName(), vhost, ...options } = {}) {
    await this.onChannel((channel) => channel.assertQueue(name, options), vhost);
    return name;
  }

  /**
   * @param {string} queue
   * @param {string} [vhost]
   * @returns {Promise<RabbitMessage[]>} What it holds, in order. It is then empty.
   */
  take(queue, vhost) {
    return this.onChannel(async (channel) => {
      const messages = [];
      for (let it; (it = await channel.get(queue, { noAck: true }));) {
        const { content, fields, properties } = it;
        messages.push({
          text: content.toString(),
          headers: properties.headers,
          fields,
          properties,
        });
      }
      return messages;
    }, vhost);
  }
}

/**
 * @param {import("../scope.js").Scope} scope
 * @param {{identity?: {certFile: string, keyFile: string}}} [options] Adds a port with TLS.
 * @returns {Promise<RabbitMq>}
 */
export async function startRabbitMq(scope, { identity } = {}) {
  const home = scope.directory();
  const file = (/** @type {string} */ name, /** @type {string} */ content) => {
    writeFileSync(join(home, name), content);
    return join(home, name);
  };
  const broker = new RabbitMq();
  broker.port = await freePort();
  if (identity) broker.tlsPort = await freePort();

  const { username: user, password } = broker.login;
  const vhosts = ["/", "events"];
  const definitions = {
    users: [{ name: user, password, tags: [] }],
    vhosts: vhosts.map((name) => ({ name })),
    permissions: vhosts.map((vhost) => ({ user, vhost, configure: ".*", write: ".*", read: ".*" })),
  };
  const settings = {
    "listeners.tcp.1": `127.0.0.1:${broker.port}`,
    load_definitions: file("definitions.json", JSON.stringify(definitions)),
    max_message_size: MAX_MESSAGE_BYTES,
    ...(identity && {
      "listeners.ssl.1": `127.0.0.1:${broker.tlsPort}`,
      "ssl_options.certfile": identity.certFile,
      "ssl_options.keyfile": identity.keyFile,
      "ssl_options.verify": "verify_none",
    }),
  };
  const lines = Object.entries(settings).map(([name, value]) => `${name} = ${value}\n`);
  const env = {
    HOME: home,
    // Erlang would otherwise leave a port mapper running, and listen on every interface.
    ERL_AFLAGS: "-start_epmd false -kernel inet_dist_use_interface {127,0,0,1}",
    ERL_EPMD_ADDRESS: "127.0.0.1",
    ERL_EPMD_PORT: String(await freePort()),
    ERL_CRASH_DUMP_SECONDS: "0",
    RABBITMQ_DIST_PORT: String(await freePort()),
    RABBITMQ_NODENAME: "postern@localhost",
    RABBITMQ_CONF_ENV_FILE: file("rabbitmq-env.conf", ""),
    RABBITMQ_CONFIG_FILE: file("rabbitmq.conf", lines.join("")),
    RABBITMQ_ENABLED_PLUGINS_FILE: file("enabled_plugins", "[].\n"),
    RABBITMQ_MNESIA_BASE: join(home, "data"),
    RABBITMQ_LOG_BASE: home,
    RABBITMQ_LOGS: "-",
    RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS: "+S 2 +sbwt none +sbwtdcpu none +sbwtdio none",
    // With this the script becomes the server, so that a signal reaches it.
    RABBITMQ_ALLOW_INPUT: "true",
  };
  await new Server(scope, ["epmd", "-d"], /epmd running/, { env }).start();
  const command = ["rabbitmq-server", "-noinput"];
  broker.server = await new Server(scope, command, /Server startup complete/, { env }).start();
  return broker;
}
