import { randomBytes } from "node:crypto";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { handOver, Process, run } from "./process.js";
import { freePort } from "./ports.js";
import { until } from "./until.js";

const INSTALLED = "/usr/lib/postgresql";
const READY = /ready to accept (read-only )?connections/;
const AS_SERVER = { cwd: "/", unprivileged: true };

/**
 * @param {string} name Such as "pg_dump".
 * @returns {string} Its path in POSTERN_TEST_POSTGRES_BIN, else in the newest installed PostgreSQL.
 */
export function postgresProgram(name) {
  if (process.env.POSTERN_TEST_POSTGRES_BIN) {
    return join(process.env.POSTERN_TEST_POSTGRES_BIN, name);
  }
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
      ...AS_SERVER,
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
 * @typedef {object} PostgresOptions
 * @property {boolean} [fsync]
 * @property {Record<string, string | number>} [settings]
 * @property {string[]} [wrapper] A command, such as `env`, that execs the server.
 * @property {boolean} [collectLog] Keeps long messages of different sessions from interleaving.
 * @property {import("./certificates.js").Identity} [tls] Makes it offer TLS.
 */

/**
 * @param {import("./scope.js").Scope} scope
 * @param {PostgresOptions} [options]
 * @returns {Promise<Postgres>}
 */
export async function startPostgres(scope, options = {}) {
  const home = scope.directory();
  const passwordFile = join(home, "password");
  const password = randomBytes(16).toString("hex");
  writeFileSync(passwordFile, password);
  handOver(home, passwordFile);
  // md5, because SCRAM is slow by design and tests open thousands of connections.
  const access = ["--username=postgres", "--auth=md5", `--pwfile=${passwordFile}`];
  const flags = [...access, "--encoding=UTF8", "--locale=C", "--no-sync"];
  await run(postgresProgram("initdb"), [join(home, "data"), ...flags], AS_SERVER);
  return serve(scope, home, password, options);
}

/**
 * Starts a hot standby that streams from `primary`, to which it is known as "standby".
 *
 * @param {import("./scope.js").Scope} scope
 * @param {Postgres} primary
 * @returns {Promise<Postgres>}
 */
export async function startStandby(scope, primary) {
  const home = scope.directory();
  handOver(home);
  const places = [`--dbname=${primary.url}`, `--pgdata=${join(home, "data")}`];
  const flags = ["--write-recovery-conf", "--checkpoint=fast", "--no-sync", "--no-manifest"];
  await run(postgresProgram("pg_basebackup"), [...places, ...flags], AS_SERVER);
  const { password } = new URL(primary.url);
  return serve(scope, home, password, { settings: { cluster_name: "standby" } });
}

/**
 * Starts a server on the folder `data` in `home`.
 *
 * @param {import("./scope.js").Scope} scope
 * @param {string} home
 * @param {string} password The superuser's.
 * @param {PostgresOptions} options
 */
async function serve(scope, home, password, options) {
  const { fsync = false, settings = {}, wrapper = [], collectLog = false, tls } = options;
  const data = join(home, "data");
  if (tls) {
    for (const [name, content] of Object.entries({
      "server.crt": tls.cert,
      "server.key": tls.key,
    })) {
      writeFileSync(join(data, name), content, { mode: 0o600 });
      handOver(join(data, name));
    }
  }

  const port = await freePort();
  const flags = Object.entries({
    listen_addresses: "127.0.0.1",
    port,
    unix_socket_directories: "",
    max_connections: 400,
    fsync: fsync ? "on" : "off",
    ...(tls && { ssl: "on" }),
    ...(collectLog && {
      logging_collector: "on",
      log_directory: home,
      log_filename: "log",
      log_rotation_size: 0,
    }),
    ...settings,
  }).map(([name, value]) => `--${name}=${value}`);
  const url = `postgresql://postgres:${password}@127.0.0.1:${port}/postgres`;
  const command = [...wrapper, postgresProgram("postgres"), "-D", data, ...flags];
  const postgres = new Postgres(url, command, collectLog ? join(home, "log") : undefined);
  scope.after(() => postgres.crash());
  scope.onFailure(() => postgres.process.tail());
  await postgres.start();
  return postgres;
}
