import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

import { Process } from "../process.js";
import { until } from "../until.js";

const BUILD = fileURLToPath(new URL("../../../build/", import.meta.url));

/** How long a server may take to start on a busy machine. */
const STARTUP_MS = 180_000;

/** Debian's `rabbitmq-server` in sbin is a wrapper that changes user, so its real one goes first. */
const PATH = ["/usr/lib/rabbitmq/bin", process.env.PATH, join(BUILD, "tools/bin")].join(delimiter);

/**
 * @param {"kafka" | "moto"} name
 * @returns {string} The folder that scripts/install-destinations put it in.
 */
export function installed(name) {
  const folder = join(BUILD, "destinations", name);
  if (!existsSync(join(folder, "installed"))) {
    throw new Error(`${name} is missing; run scripts/install-destinations`);
  }
  return folder;
}

/** A program that keeps its ports and its data across restarts, and ends with its scope. */
export class Server {
  /** @type {Process} */
  process;
  #launch;
  #ready;

  /**
   * @param {import("../scope.js").Scope} scope
   * @param {string[]} command
   * @param {RegExp} ready What it logs once it serves.
   * @param {import("../process.js").ProcessOptions} [options]
   */
  constructor(scope, [program, ...args], ready, options = {}) {
    this.#launch = () => new Process(program, args, { ...options, env: { PATH, ...options.env } });
    this.#ready = ready;
    scope.after(() => this.crash());
    scope.onFailure(() => this.process?.tail());
  }

  async start() {
    const process = (this.process = this.#launch());
    const serving = () => {
      if (!process.running) throw new Error(`exited as it started\n${process.tail()}`);
      return this.#ready.test(process.stdout + process.stderr);
    };
    await until(serving, `${process.name} to start`, STARTUP_MS);
    return this;
  }

  async crash() {
    await this.process?.kill();
  }
}

/**
 * What a consumer reads from any destination.
 *
 * @typedef {object} Message
 * @property {string} text
 * @property {Record<string, string>} headers
 */

/** @returns {string} A new name that suits a queue, a topic, a bucket or a password. */
export const newName = () => `n${randomBytes(12).toString("hex")}`;
