import mysql from "mysql2/promise";

import { uniqueName } from "./database.js";
import { startMysql } from "./mysql.js";
import { urlWith } from "./sockets.js";

/** @param {string} uri */
const optionsFor = (uri) => ({
  uri,
  timezone: "Z",
  charset: "utf8mb4",
  multipleStatements: true,
  // MySQL 8 takes a password without TLS only under its own key.
  allowPublicKeyRetrieval: true,
});

/**
 * Takes parameters and gives rows as `pg` does, so that tests can share code between the two.
 *
 * @param {mysql.Connection | mysql.Pool} client
 * @param {string} sql With `$1`, `$2` and so on.
 * @param {any[]} [params]
 * @returns {Promise<{rows: any[]}>}
 */
async function query(client, sql, params) {
  const bind = (_, number) => mysql.escape(params[number - 1], false, "Z");
  const [rows] = await client.query(params ? sql.replace(/\$(\d+)/g, bind) : sql);
  return { rows: Array.isArray(rows) ? rows : [] };
}

/** @typedef {{query: MysqlDatabase["query"], end: () => Promise<void>}} Session */

/** One database of a MariaDB or MySQL, as its administrator sees it. It mirrors `Database`. */
export class MysqlDatabase {
  #scope;
  #pool;

  /**
   * @param {import("./scope.js").Scope} scope
   * @param {string} url
   */
  constructor(scope, url) {
    this.url = url;
    this.name = new URL(url).pathname.slice(1);
    this.#scope = scope;
    this.#pool = mysql.createPool({ ...optionsFor(url), connectionLimit: 8 });
    // This fails for a connection whose server has crashed.
    scope.after(() => this.#pool.end().catch(() => {}));
  }

  /**
   * @param {string} sql
   * @param {unknown[]} [params]
   */
  query(sql, params) {
    return query(this.#pool, sql, params);
  }

  /**
   * @param {string} sql
   * @param {unknown[]} [params]
   * @returns {Promise<any>} The first column of the first row.
   */
  async value(sql, params) {
    const { rows } = await this.query(sql, params);
    return Object.values(rows[0] ?? {})[0];
  }

  /**
   * @param {string} rows What follows FROM.
   * @param {unknown[]} [params]
   * @returns {Promise<number>}
   */
  count(rows, params) {
    return this.value(`SELECT count(*) FROM ${rows}`, params);
  }

  /**
   * Opens a session of its own, such as for a transaction.
   *
   * @param {string} [url]
   * @returns {Promise<Session>}
   */
  async connect(url = this.url) {
    const client = await mysql.createConnection(optionsFor(url));
    // An idle connection reports its end as an error event. The next query reports it better.
    client.on("error", () => {});
    const end = async () => client.destroy();
    this.#scope.after(end);
    return { query: (sql, params) => query(client, sql, params), end };
  }

  /** @returns {Promise<Session>} A session of its own, in which a transaction has begun. */
  async begin() {
    const session = await this.connect();
    await session.query("BEGIN");
    return session;
  }

  /** @returns {Promise<number>} How many sessions are waiting for a table's lock, or a named one. */
  countBlocked() {
    return this.count(`information_schema.processlist
                       WHERE db = database() AND (state LIKE 'Waiting%lock' OR state = 'User lock')`);
  }

  /** @returns {Promise<{name: string, url: string}>} A user who can log in, and nothing else. */
  async createRole() {
    const name = uniqueName("role");
    const password = uniqueName("password");
    await this.query(`CREATE USER ${name} IDENTIFIED BY '${password}'`);
    return { name, url: urlWith(this.url, { username: name, password }) };
  }
}

/**
 * Makes an empty database in `server`, else in a new private one.
 *
 * @param {import("./scope.js").Scope} scope
 * @param {import("./mysql.js").Mysql} [server]
 * @returns {Promise<MysqlDatabase>}
 */
export async function createMysqlDatabase(scope, server) {
  const { url } = server ?? (await startMysql(scope));
  const name = uniqueName("test");
  const client = await mysql.createConnection(optionsFor(url));
  await client.query(`CREATE DATABASE ${name}`).finally(() => client.end());
  return new MysqlDatabase(scope, urlWith(url, { pathname: `/${name}` }));
}
