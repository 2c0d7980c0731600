import { randomBytes } from "node:crypto";

import pg from "pg";

import { startPostgres } from "./postgres.js";
import { urlWith } from "./sockets.js";
import { until } from "./until.js";

/** @param {string} prefix */
export const uniqueName = (prefix) => `${prefix}_${randomBytes(8).toString("hex")}`;

// An idle connection reports its end as an error event. The next query reports it better.
const ignore = () => {};

/**
 * @param {string} url
 * @param {string} sql
 */
async function executeOnce(url, sql) {
  const client = new pg.Client(url).on("error", ignore);
  await client.connect();
  await client.query(sql).finally(() => client.end());
}

/** One database, as its superuser sees it. */
export class Database {
  #scope;
  #pool;
  #roles;

  /**
   * @param {import("./scope.js").Scope} scope
   * @param {string} url
   * @param {string[]} roles Collects the roles to drop after the database.
   */
  constructor(scope, url, roles) {
    this.url = url;
    this.name = new URL(url).pathname.slice(1);
    this.#scope = scope;
    this.#roles = roles;
    this.#pool = new pg.Pool({ connectionString: url, max: 8 })
      .on("error", ignore)
      .on("connect", (client) => client.on("error", ignore));
    scope.after(() => this.#pool.end());
  }

  /**
   * @param {string} sql
   * @param {unknown[]} [params]
   * @returns {Promise<pg.QueryResult>}
   */
  query(sql, params) {
    return this.#pool.query(sql, params);
  }

  /**
   * @param {string} sql
   * @param {unknown[]} [params]
   * @returns {Promise<any>} The first column of the first row.
   */
  async value(sql, params) {
    const { rows } = await this.#pool.query({ text: sql, values: params, rowMode: "array" });
    return rows[0]?.[0];
  }

  /**
   * @param {string} rows What follows FROM.
   * @param {unknown[]} [params]
   * @returns {Promise<number>}
   */
  count(rows, params) {
    return this.value(`SELECT count(*)::int FROM ${rows}`, params);
  }

  /**
   * Opens a session of its own, such as for a transaction.
   *
   * @param {string} [url]
   * @returns {Promise<pg.Client>}
   */
  async connect(url = this.url) {
    const client = new pg.Client(url).on("error", ignore);
    await client.connect();
    this.#scope.after(() => client.end());
    return client;
  }

  /** @returns {Promise<pg.Client>} A session of its own, in which a transaction has begun. */
  async begin() {
    const session = await this.connect();
    await session.query("BEGIN");
    return session;
  }

  /**
   * @param {pg.Client & {processID?: number}} session
   * @returns {Promise<number>} How many other sessions are waiting for a lock that it holds.
   */
  countBlockedBy({ processID }) {
    return this.count("pg_stat_activity WHERE $1 = ANY (pg_blocking_pids(pid))", [processID]);
  }

  /**
   * Waits until another session is waiting for a lock that `session` holds.
   *
   * @param {pg.Client} session
   */
  async blockedBy(session) {
    await until(() => this.countBlockedBy(session), "someone to wait for the test's lock");
  }

  /** @returns {Promise<number>} How many sessions are waiting for a lock, whoever holds it. */
  countBlocked() {
    return this.count(
      "pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'",
    );
  }

  /**
   * Like blockedBy, for work that gives up on a lock at once and tries again later. Such a wait is
   * too short to be seen, so a transaction that rolls back counts too.
   *
   * @param {pg.Client} session
   */
  async heldUpBy(session) {
    const rollbacks = () =>
      this.value("SELECT xact_rollback FROM pg_stat_database WHERE datname = current_database()");
    const before = await rollbacks();
    const met = async () => (await this.countBlockedBy(session)) || (await rollbacks()) !== before;
    await until(met, "someone to meet the test's lock");
  }

  /** @returns {Promise<{name: string, url: string}>} A role that can log in, and nothing else. */
  async createRole() {
    const name = uniqueName("role");
    const password = uniqueName("password");
    await this.query(`CREATE ROLE ${name} LOGIN PASSWORD '${password}'`);
    this.#roles.push(name);
    return { name, url: urlWith(this.url, { username: name, password }) };
  }
}

/**
 * Makes an empty database in `postgres`, else in the cluster that POSTERN_TEST_DATABASE_URL
 * names, else in a new private one.
 *
 * @param {import("./scope.js").Scope} scope
 * @param {import("./postgres.js").Postgres} [postgres]
 * @returns {Promise<Database>}
 */
export async function createDatabase(scope, postgres) {
  const shared = postgres ? undefined : process.env.POSTERN_TEST_DATABASE_URL;
  const cluster = shared || (postgres ?? (await startPostgres(scope))).url;
  const name = uniqueName("test");
  const roles = [];
  await executeOnce(cluster, `CREATE DATABASE ${name}`);
  if (shared) {
    scope.after(async () => {
      await executeOnce(cluster, `DROP DATABASE ${name} WITH (FORCE)`);
      if (roles.length > 0) await executeOnce(cluster, `DROP ROLE ${roles.join(", ")}`);
    });
  }
  return new Database(scope, urlWith(cluster, { pathname: `/${name}` }), roles);
}
