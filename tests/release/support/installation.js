// The harness runs one build and calls it through this tree's protos. An Installation can mix
// builds, and it calls the API as JSON over HTTP, so that a renamed field cannot go unnoticed.

import { randomBytes } from "node:crypto";
import { join } from "node:path";

import { createDatabase, Process, ROLES, run } from "../../harness/index.js";

export const newKey = () => randomBytes(32).toString("base64");

const SETTINGS = {
  listen: "127.0.0.1:0",
  http_listen: "127.0.0.1:0",
  metrics_listen: "127.0.0.1:0",
  allow_loopback: true,
  sweep_interval: "50ms",
  retry_first_delay: "50ms",
  retry_max_delay: "200ms",
  // A dump gets older every day, and must not be pruned or given up on for that.
  chore_prune: false,
  give_up_after: "off",
};

const variables = (settings) =>
  Object.fromEntries(
    Object.entries(settings).map(([name, value]) => [`POSTERN_${name.toUpperCase()}`, `${value}`]),
  );

/** One schema, and the services of any builds that run on it. */
export class Installation {
  /** @type {{role: string, process: Process, address: string, http?: string}[]} */
  replicas = [];
  #scope;

  /**
   * @param {import("../../harness/scope.js").Scope} scope
   * @param {import("../../harness/database.js").Database} db
   * @param {Record<string, unknown>} [settings] For every service and command.
   */
  constructor(scope, db, settings = {}) {
    this.#scope = scope;
    this.db = db;
    this.settings = {
      ...SETTINGS,
      database_url: db.url,
      master_key: newKey(),
      audit_signing_key: newKey(),
      relay_token: randomBytes(16).toString("hex"),
      sender_token: randomBytes(16).toString("hex"),
      ...settings,
    };
  }

  /** Installs Postern in a new database with the programs in `bin`, and starts no service. */
  static async create(scope, bin, settings) {
    const postern = new Installation(scope, await createDatabase(scope), settings);
    await postern.cli(bin, ["migrate"]);
    postern.settings.api_key = (await postern.json(bin, ["keys", "bootstrap"])).secret;
    return postern;
  }

  /** @param {string} role */
  replica(role) {
    return this.replicas.find((replica) => replica.role === role);
  }

  /** A role that is not running gets port 0, because its default port may be someone else's. */
  #environment(overrides) {
    const addresses = ["relay", "dispatcher", "admin"].map((role) => [
      `${role}_address`,
      this.replica(role)?.address ?? "127.0.0.1:0",
    ]);
    return variables({ ...Object.fromEntries(addresses), ...this.settings, ...overrides });
  }

  /** Starts a program of `bin` that ends with the test. */
  spawn(bin, program, args, overrides) {
    const process = new Process(join(bin, program), args, { env: this.#environment(overrides) });
    this.#scope.onFailure(() => `${bin}\n${process.tail()}`);
    this.#scope.after(() => process.kill());
    return process;
  }

  /** Starts one more replica of each role, in the order given, and waits until they are ready. */
  async start(bin, roles = ["dispatcher", "relay", "sender", "sweeper", "admin"], overrides = {}) {
    for (const role of roles) {
      if (!ROLES.includes(role)) throw new Error(`${role} is not a service`);
      const process = this.spawn(bin, `postern-${role}`, [], overrides);
      const [, address] = await process.logged(/listening on (\S+)\n/);
      await process.logged(/: ready\n/);
      const http = role === "admin" ? (await process.logged(/console on (\S+)\n/))[1] : undefined;
      this.replicas.push({ role, process, address, http });
    }
  }

  /** Ends the first replica of a role. */
  async stop(role, signal = "SIGTERM") {
    const replica = this.replica(role);
    if (!replica.process.running) throw new Error(`ended by itself\n${replica.process.tail()}`);
    this.replicas.splice(this.replicas.indexOf(replica), 1);
    await replica.process.stop(signal);
    return replica;
  }

  /** Replaces the first replica of a role with one from `bin` at the same address. */
  async replace(bin, role) {
    const { address } = await this.stop(role);
    await this.start(bin, [role], { listen: address });
    this.replicas.unshift(this.replicas.pop());
  }

  /** Runs `postern` from `bin`. Throws if it fails, unless `check` is false. */
  cli(bin, args, options = {}) {
    return run(join(bin, "postern"), args, { ...options, env: this.#environment() });
  }

  async json(bin, args, options) {
    return JSON.parse((await this.cli(bin, [...args, "--json"], options)).stdout);
  }

  /**
   * @param {string} method Such as "EventService/Emit".
   * @param {object} [request]
   * @param {string} [key]
   * @returns {Promise<{status: number, response: any}>}
   */
  async ask(method, request = {}, key = this.settings.api_key) {
    const answer = await fetch(`${this.replica("admin").http}/postern.v1.${method}`, {
      method: "POST",
      headers: { authorization: `Bearer ${key}`, "content-type": "application/json" },
      body: JSON.stringify(request),
    });
    return { status: answer.status, response: await answer.json() };
  }

  /** Like `ask`, but it throws unless the call succeeds, and returns the response alone. */
  async call(method, request, key) {
    const { status, response } = await this.ask(method, request, key);
    if (status !== 200) throw new Error(`${method}: ${status} ${JSON.stringify(response)}`);
    return response;
  }

  /** Emits in SQL as a host does, and returns the event's id. */
  emit(type, payload, named = {}) {
    const rest = Object.keys(named).map((name, i) => `, ${name} => $${i + 3}`);
    const sql = `SELECT postern.emit($1, $2${rest.join("")})`;
    return this.db.value(sql, [type, payload, ...Object.values(named)]);
  }

  async createEndpoint(fields) {
    return this.call("EndpointService/CreateEndpoint", { endpoint: { types: ["*"], ...fields } });
  }

  async deliveries(filter = {}) {
    const page = await this.call("DeliveryService/ListDeliveries", { page_size: 500, ...filter });
    return page.deliveries ?? [];
  }

  /** Events are counted first, because a fan-out moves work from that count to the other. */
  async isIdle() {
    for (const method of ["GetBacklog", "GetDeliveryBacklog"]) {
      const backlog = await this.call(`BacklogService/${method}`, { all_environments: true });
      if (Number(backlog.total ?? 0) > 0) return false;
    }
    return true;
  }
}
