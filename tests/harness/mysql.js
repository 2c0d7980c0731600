import { randomBytes } from "node:crypto";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { handOver, Process, run } from "./process.js";
import { freePort } from "./ports.js";

/** The folder of another MariaDB's or MySQL's programs, to use in place of Debian's. */
const OTHER = process.env.POSTERN_TEST_MYSQL_BIN;

const SERVER = join(OTHER || "/usr/sbin", "mysqld");
const MARIADB_SERVER = join(OTHER || "/usr/sbin", "mariadbd");
const MARIADB_INSTALLER = join(OTHER || "/usr/bin", "mariadb-install-db");

/** Where the two differ. `plain` keeps the server from making a certificate of its own. */
const MARIADB = {
  install: [MARIADB_INSTALLER, "--skip-test-db", "--skip-name-resolve"],
  server: MARIADB_SERVER,
  settings: { "innodb-log-file-size": "16M" },
  plain: { ssl: "OFF" },
};
const MYSQL = {
  install: [SERVER, "--initialize-insecure", "--auto-generate-certs=OFF"],
  server: SERVER,
  // The X Protocol has a port of its own, on every interface.
  settings: { mysqlx: "OFF", "sync-binlog": 0 },
  plain: { "auto-generate-certs": "OFF" },
};

const SETTINGS = {
  "innodb-buffer-pool-size": "32M",
  // A commit outlasts the process, though not the machine.
  "innodb-flush-log-at-trx-commit": 2,
  "innodb-use-native-aio": "OFF",
  "performance-schema": "OFF",
};

/** @param {Record<string, string | number>} settings */
const flagsOf = (settings) => Object.entries(settings).map(([name, value]) => `--${name}=${value}`);

/** A private MariaDB or MySQL on a loopback port, which it keeps across restarts. */
export class Mysql {
  /** @type {Process} */
  process;
  #command;

  /**
   * @param {string} url An administrator's.
   * @param {string} socket The path of its Unix socket.
   * @param {string[]} command
   */
  constructor(url, socket, command) {
    this.url = url;
    this.socket = socket;
    this.#command = command;
  }

  async start() {
    const [program, ...args] = this.#command;
    this.process = new Process(program, args, { cwd: "/", unprivileged: true });
    await this.process.logged(/ready for connections/);
  }

  /** Ends at once and loses what is in memory, so the next start replays the log. */
  async crash() {
    await this.process.kill();
  }
}

/**
 * Its time zone is not UTC and its character set is not UTF-8, so that nothing relies on either.
 *
 * @param {import("./scope.js").Scope} scope
 * @param {{tls?: {key: Buffer, cert: Buffer}}} [options]
 * @returns {Promise<Mysql>}
 */
export async function startMysql(scope, { tls } = {}) {
  const flavour = OTHER && !existsSync(MARIADB_SERVER) ? MYSQL : MARIADB;
  const home = scope.directory();
  handOver(home);
  const file = (name, content) => {
    writeFileSync(join(home, name), content);
    handOver(join(home, name));
    return join(home, name);
  };
  // Servers that share a tmpdir delete each other's temporary tables as they start.
  const storage = { datadir: join(home, "data"), tmpdir: home, ...SETTINGS, ...flavour.settings };
  const [installer, ...choices] = flavour.install;
  await run(installer, ["--no-defaults", ...choices, ...flagsOf(storage)], {
    cwd: "/",
    unprivileged: true,
  });

  const password = randomBytes(16).toString("hex");
  const accounts = [
    "DROP USER IF EXISTS root@localhost;",
    `CREATE USER IF NOT EXISTS admin IDENTIFIED BY '${password}';`,
    "GRANT ALL ON *.* TO admin WITH GRANT OPTION;",
  ];
  const [port, socket] = [await freePort(), join(home, "socket")];
  const flags = flagsOf({
    ...storage,
    "bind-address": "127.0.0.1",
    port,
    socket,
    "skip-name-resolve": "ON",
    "init-file": file("accounts.sql", accounts.join("\n")),
    "max-connections": 400,
    "default-time-zone": "+05:30",
    "character-set-server": "latin1",
    ...(tls
      ? { "ssl-key": file("tls.key", tls.key), "ssl-cert": file("tls.pem", tls.cert) }
      : flavour.plain),
  });
  const url = `mysql://admin:${password}@127.0.0.1:${port}`;
  const mysql = new Mysql(url, socket, [flavour.server, "--no-defaults", ...flags]);
  scope.after(() => mysql.crash());
  scope.onFailure(() => mysql.process.tail());
  await mysql.start();
  return mysql;
}
