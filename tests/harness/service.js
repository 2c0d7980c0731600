import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

import { freePort } from "./ports.js";
import { Process, run } from "./process.js";

const BIN = resolve(
  process.env.POSTERN_BIN || fileURLToPath(new URL("../../build/bin", import.meta.url)),
);

const ANY_PORT = "127.0.0.1:0";
const KEPT_PORTS = ["listen", "http_listen", "relay_http_listen"];

/** @typedef {"dispatcher" | "admin" | "relay" | "sender" | "sweeper"} Role */

/** @typedef {Record<string, string | number | boolean | undefined>} Settings By catalog name. */

/** @type {Role[]} */
export const ROLES = ["dispatcher", "admin", "relay", "sender", "sweeper"];

/**
 * @param {string} name Such as "postern" or "postern-relay".
 * @returns {string} Its path.
 */
export function binary(name) {
  return join(BIN, name);
}

/**
 * @param {Settings} settings
 * @returns {Record<string, string>}
 */
export function variables(settings) {
  return Object.fromEntries(
    Object.entries(settings)
      .filter(([, value]) => value !== undefined)
      .map(([name, value]) => [`POSTERN_${name.toUpperCase()}`, String(value)]),
  );
}

/** One replica. It keeps its ports and its log across restarts. */
export class Service {
  /** @type {string} Its gRPC host and port. */
  address;
  /** @type {string | undefined} Admin's HTTP origin. */
  consoleUrl;
  /** @type {string | undefined} The HTTP origin of a relay that has `relay_http_listen`. */
  gatewayUrl;
  /** @type {string[]} Its command line, from its next start. Settings go in variables. */
  flags = [];
  /** @type {Process[]} */
  #lives = [];
  #env;

  /**
   * The scope fails if the service ends without being told to.
   *
   * @param {import("./scope.js").Scope} scope
   * @param {Role} role
   * @param {Settings} settings
   * @param {Record<string, string>} [env] Other variables.
   */
  constructor(scope, role, settings, env = {}) {
    this.role = role;
    /** @type {Record<string, any>} */
    this.settings = { listen: ANY_PORT, http_listen: ANY_PORT, ...settings };
    this.#env = env;
    scope.onFailure(() => this.#lives.map((life) => life.tail()).join("\n"));
    scope.after(async () => {
      const died = this.#lives.find((life) => !life.running && !life.dismissed);
      await this.process?.kill();
      if (died) throw new Error(`${role} ended by itself\n${died.tail()}`);
    });
  }

  /** The latest process. */
  get process() {
    return this.#lives.at(-1);
  }

  get pid() {
    return this.process.pid;
  }

  get running() {
    return this.process.running;
  }

  get log() {
    return this.#lives.map((life) => life.stderr).join("");
  }

  /**
   * Starts it, and waits only until it listens.
   *
   * @param {Settings} [changes]
   */
  async launch(changes = {}) {
    Object.assign(this.settings, changes);
    for (const name of KEPT_PORTS) {
      if (this.settings[name] === ANY_PORT) this.settings[name] = `127.0.0.1:${await freePort()}`;
    }
    const env = { ...variables(this.settings), ...this.#env };
    this.#lives.push(new Process(binary(`postern-${this.role}`), this.flags, { env }));
    [, this.address] = await this.logged(/listening on ([^\s"]+)["\n]/);
    this.settings.listen = this.address;
    return this;
  }

  /** @returns {Promise<string>} Its log, from a start-up that must fail. */
  async refusal() {
    const env = { ...variables(this.settings), ...this.#env };
    const options = { env, check: false, timeout: 45_000 };
    const { code, stderr } = await run(binary(`postern-${this.role}`), this.flags, options);
    if (code !== 1) throw new Error(`${this.role} exited with ${code}\n${stderr}`);
    return stderr;
  }

  async ready() {
    await this.logged(/: ready\n|"message":"ready"/);
    if (this.role === "admin") {
      this.consoleUrl = await this.origin("console");
      this.settings.http_listen = new URL(this.consoleUrl).host;
    }
    if (this.role === "relay" && this.settings.relay_http_listen) {
      this.gatewayUrl = await this.origin("gateway");
      this.settings.relay_http_listen = new URL(this.gatewayUrl).host;
    }
    return this;
  }

  /**
   * @param {"console" | "gateway" | "metrics" | "probes"} listener
   * @returns {Promise<string>} Its HTTP origin.
   */
  async origin(listener) {
    return (await this.logged(new RegExp(`${listener} on ([^\\s"]+)["\\n]`)))[1];
  }

  /** @param {Settings} [changes] */
  async start(changes) {
    await this.launch(changes);
    return this.ready();
  }

  /**
   * Kills it, if it is running, and starts it again.
   *
   * @param {Settings} [changes]
   */
  async restart(changes) {
    await this.kill();
    return this.start(changes);
  }

  /** @param {NodeJS.Signals} signal */
  signal(signal) {
    this.process.signal(signal);
  }

  /** Sends SIGTERM, and waits for the exit. */
  stop() {
    return this.process.stop();
  }

  /** Sends SIGKILL, and waits for the exit. */
  kill() {
    return this.process.kill();
  }

  /** @param {RegExp} pattern To wait for in the latest process's log. */
  logged(pattern) {
    return this.process.logged(pattern);
  }
}
