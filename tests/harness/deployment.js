import { randomBytes } from "node:crypto";

import { createDatabase } from "./database.js";
import { connect } from "./grpc.js";
import { run } from "./process.js";
import { binary, Service, variables } from "./service.js";
import { nothingOwed } from "./storage/queue.js";
import { until } from "./until.js";

/** @typedef {import("./service.js").Role} Role */
/** @typedef {import("./service.js").Settings} Settings */

/** Settings under which retries come in a fraction of a second. */
export const QUICK = {
  retry_first_delay: "50ms",
  retry_max_delay: "200ms",
  event_retry_delay: "20ms",
  sweep_interval: "50ms",
};

/** Each role goes without the credentials that it must not need. */
const WITHHELD = {
  relay: ["master_key", "sender_token", "audit_signing_key"],
  dispatcher: ["audit_signing_key"],
  sender: ["database_url", "master_key", "relay_token", "audit_signing_key"],
  sweeper: ["master_key", "relay_token", "sender_token"],
  admin: ["relay_token", "sender_token"],
};

/** @type {Record<string, Role>} Who serves the public services that admin does not. */
const SERVED_BY = {
  "postern.v1.EventService": "relay",
  "postern.v1.RelayService": "relay",
  "postern.v1.NonceService": "relay",
  "postern.v1.ConsumerService": "dispatcher",
};

/** One installation: a schema, and the services that run on it. */
export class Deployment {
  /** @type {Record<Role, Service[]>} */
  replicas = { dispatcher: [], admin: [], relay: [], sender: [], sweeper: [] };
  /** @type {string} An operator's key to the default environment. */
  key;
  /** @type {import("./grpc.js").Client} The public API, called with `key`. */
  api;
  #scope;

  /**
   * @param {import("./scope.js").Scope} scope
   * @param {import("./database.js").Database} db
   * @param {Settings} settings
   */
  constructor(scope, db, settings) {
    this.#scope = scope;
    this.db = db;
    this.settings = {
      database_url: db.url,
      schema: "postern",
      master_key: randomBytes(32).toString("base64"),
      audit_signing_key: randomBytes(32).toString("base64"),
      relay_token: randomBytes(16).toString("hex"),
      sender_token: randomBytes(16).toString("hex"),
      allow_loopback: true,
      ...settings,
    };
    this.schema = this.settings.schema;
  }

  /** @returns {Service[]} */
  get services() {
    return Object.values(this.replicas).flat();
  }

  /** The variables that the CLI reads. */
  get env() {
    return variables({
      database_url: this.settings.database_url,
      schema: this.schema,
      api_key: this.key,
      relay_address: this.replicas.relay[0]?.address,
      dispatcher_address: this.replicas.dispatcher[0]?.address,
      admin_address: this.replicas.admin[0]?.address,
      console_url: this.replicas.admin[0]?.consoleUrl,
    });
  }

  /**
   * @param {Role} role
   * @returns {string} A gRPC target for all of its replicas that have an address so far.
   */
  target(role) {
    const addresses = this.replicas[role].flatMap(({ address }) => address ?? []);
    return `ipv4:${addresses.join(",") || "127.0.0.1:0"}`;
  }

  /**
   * Adds a replica that has yet to be started. It is told of the dispatchers and relays so far, and
   * never left with a default port, which may be someone else's.
   *
   * @param {Role} role
   * @param {Settings} [overrides]
   * @param {Record<string, string>} [env]
   */
  add(role, overrides = {}, env = {}) {
    const settings = {
      dispatcher_address: this.target("dispatcher"),
      relay_address: this.target("relay"),
      ...this.settings,
    };
    for (const name of WITHHELD[role]) delete settings[name];
    const service = new Service(this.#scope, role, { ...settings, ...overrides }, env);
    this.replicas[role].push(service);
    return service;
  }

  /**
   * Makes the first key and starts the services, on a schema that is already there.
   *
   * @param {Partial<Record<Role, number>>} [replicas] One of each unless given.
   */
  async start(replicas = {}) {
    this.key = await this.bootstrap();
    // Each is told the ports of those that it calls, so they come first.
    for (const roles of [["dispatcher"], ["relay", "sender", "sweeper"], ["admin"]]) {
      const wanted = roles.flatMap((role) => Array(replicas[role] ?? 1).fill(role));
      await Promise.all(wanted.map((role) => this.add(role).start()));
    }
    this.api = this.client(this.key);
    return this;
  }

  /**
   * Runs `postern`. Throws if it fails, unless `check` is false.
   *
   * @param {string[]} args
   * @param {Parameters<typeof run>[2]} [options]
   */
  cli(args, options = {}) {
    return run(binary("postern"), args, { ...options, env: { ...this.env, ...options.env } });
  }

  /**
   * @param {string} [environment]
   * @returns {Promise<string>} A new operator's key.
   */
  async bootstrap(environment = "default") {
    const { stdout } = await this.cli([
      "keys",
      "bootstrap",
      "--environment",
      environment,
      "--json",
    ]);
    return JSON.parse(stdout).secret;
  }

  /**
   * @param {string} [key]
   * @param {import("./grpc.js").Metadata} [metadata]
   * @returns {import("./grpc.js").Client} The public API, over the replicas so far.
   */
  client(key, metadata) {
    /** @param {Role} role */
    const servedBy = (role) =>
      connect(
        this.#scope,
        this.target(role),
        key,
        (name) => name.startsWith("postern.v1.") && (SERVED_BY[name] ?? "admin") === role,
        metadata,
      );
    return { ...servedBy("admin"), ...servedBy("relay"), ...servedBy("dispatcher") };
  }

  /**
   * Creates an endpoint: by default for every type and, unless `tenant` is given, every tenant.
   *
   * @param {{url: string}} receiver
   * @param {object} [fields]
   * @param {import("./grpc.js").Client} [api]
   */
  endpoint({ url }, fields = {}, api = this.api) {
    const endpoint = { url, types: ["*"], all_tenants: !fields.tenant, ...fields };
    return api.createEndpoint({ endpoint });
  }

  /**
   * Calls emit() in SQL, with bound parameters.
   *
   * @param {string} type
   * @param {string} payload
   * @param {Record<string, unknown>} [named] Its other arguments.
   * @param {Pick<import("./database.js").Database, "query">} [session]
   * @returns {Promise<string>} The event's id.
   */
  async emit(type, payload, named = {}, session = this.db) {
    const rest = Object.keys(named).map((name, i) => `, ${name} => $${i + 3}`);
    const sql = `SELECT "${this.schema}".emit($1, $2${rest.join("")}) AS id`;
    const { rows } = await session.query(sql, [type, payload, ...Object.values(named)]);
    return rows[0].id;
  }

  /**
   * @param {{id: string}} endpoint
   * @param {import("./grpc.js").Client} [api]
   * @returns {Promise<any[]>} All of its deliveries, oldest first.
   */
  async deliveries({ id }, api = this.api) {
    const all = [];
    let page_token = "";
    do {
      const page = await api.listDeliveries({ endpoint_id: id, page_size: 500, page_token });
      all.push(...page.deliveries);
      page_token = page.next_page_token;
    } while (page_token);
    return all.reverse();
  }

  /**
   * Waits until no event is left to relay and no delivery is unsettled.
   *
   * @param {number} [timeout]
   */
  async drained(timeout) {
    await until(() => nothingOwed(this), "the outbox and the queue to empty", timeout);
  }
}

/**
 * @typedef {object} DeployOptions
 * @property {Settings} [settings] For every service, over the product's defaults.
 * @property {Partial<Record<Role, number>>} [replicas] One of each unless given.
 * @property {import("./database.js").Database} [db] Defaults to a new one.
 */

/**
 * An installation that is neither migrated nor running.
 *
 * @param {import("./scope.js").Scope} scope
 * @param {DeployOptions} [options]
 */
export async function prepare(scope, { db, settings = {} } = {}) {
  return new Deployment(scope, db ?? (await createDatabase(scope)), settings);
}

/**
 * An installation that is migrated, running and ready.
 *
 * @param {import("./scope.js").Scope} scope
 * @param {DeployOptions} [options]
 */
export async function deploy(scope, { replicas, ...options } = {}) {
  const postern = await prepare(scope, options);
  await postern.cli(["migrate"]);
  return postern.start(replicas);
}
