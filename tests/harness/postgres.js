import { randomBytes } from "node:crypto";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { handOver, Process, run } from "./process.js";
import { freePort } from "./sockets.js";
import { until } from "./until.js";

const INSTALLED = "/usr/lib/postgresql";
const READY = /ready to accept connections/;

/** @param {string} name A program of the newest installed PostgreSQL. */
function program(name) {
  const newest = Math.max(...readdirSync(INSTALLED).map(Number));
  return join(INSTALLED, String(newest), "bin", name);
}

/** A private cluster on a loopback port, which it keeps across restarts. */
export class Postgres {
  /** @type {Process} */
  process;
  #command;
  #logFile;

  /**
   * @param {string} url A superuser's.
   * @param {string[]} command
   * @param {string} [logFile] Where it logs, if not to its standard error.
   */
  constructor(url, command, logFile) {
    this.url = url;
    this.#command = command;
    this.#logFile = logFile;
  }

  get log() {
    if (!this.#logFile) return this.process.stderr;
    return existsSync(this.#logFile) ? readFileSync(this.#logFile, "utf8") : "";
  }

  async start() {
    const earlier = this.#logFile ? this.log.length : 0;
    this.process = new Process(this.#command[0], this.#command.slice(1), {
      cwd: "/",
      unprivileged: true,
      killSignal: "SIGQUIT",
    });
    if (!this.#logFile) await this.process.logged(READY);
    else await until(() => READY.test(this.log.slice(earlier)), "PostgreSQL to start");
  }

  /** Shuts down cleanly, ending every session. */
  async stop() {
    await this.process.stop("SIGINT");
  }

  /** Ends at once and loses what is in memory, so the next start replays the log. */
  async crash() {
    await this.process.kill();
  }
}

/**
 * @param {import("./scope.js").Scope} scope
 * @param {{fsync?: boolean, settings?: Record<string, string | number>,
 *   wrapper?: string[], collectLog?: boolean}} [options] `wrapper` is a command, such as `env`, that
 *   execs the server. `collectLog` keeps long messages of different sessions from interleaving.
 * @returns {Promise<Postgres>}
 */
export async function startPostgres(scope, options = {}) {
  const { fsync = false, settings = {}, wrapper = [], collectLog = false } = options;
  const home = scope.directory();
  const data = join(home, "data");
  const passwordFile = join(home, "password");
  const password = randomBytes(16).toString("hex");
  writeFileSync(passwordFile, password);
  handOver(home, passwordFile);
  // md5, because SCRAM is slow by design and tests open thousands of connections.
  const access = ["--username=postgres", "--auth=md5", `--pwfile=${passwordFile}`];
  await run(program("initdb"), [data, ...access, "--encoding=UTF8", "--locale=C", "--no-sync"], {
    cwd: "/",
    unprivileged: true,
  });

  const port = await freePort();
  const flags = Object.entries({
    listen_addresses: "127.0.0.1",
    port,
    unix_socket_directories: "",
    max_connections: 400,
    fsync: fsync ? "on" : "off",
    ...(collectLog && {
      logging_collector: "on",
      log_directory: home,
      log_filename: "log",
      log_rotation_size: 0,
    }),
    ...settings,
  }).map(([name, value]) => `--${name}=${value}`);
  const url = `postgresql://postgres:${password}@127.0.0.1:${port}/postgres`;
  const command = [...wrapper, program("postgres"), "-D", data, ...flags];
  const postgres = new Postgres(url, command, collectLog ? join(home, "log") : undefined);
  scope.after(() => postgres.crash());
  scope.onFailure(() => postgres.process.tail());
  await postgres.start();
  return postgres;
}
