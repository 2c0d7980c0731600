import { randomBytes } from "node:crypto";
import { createServer } from "node:net";

import { Database } from "../tests/harness/database.js";
import { createAuthority, scoped, startPostgres } from "../tests/harness/index.js";
import { listen, urlWith } from "../tests/harness/sockets.js";
import { startNginx } from "./receiver.js";

/** @typedef {import("../tests/harness/scope.js").Scope} Scope */

/**
 * @typedef {object} Options
 * @property {number} scale Multiplies every count and duration.
 * @property {Record<string, string>} settings Postern's, over its defaults.
 * @property {Record<string, string>} postgres PostgreSQL's, over POSTGRES.
 * @property {string} [beside] A shell command to run during each measurement.
 * @property {string} [after] A shell command to run after each, while everything is still up.
 */

/** For Postern and the baseline alike. All else is PostgreSQL's default. */
export const POSTGRES = {
  fsync: "on",
  synchronous_commit: "on",
  max_connections: "200",
  shared_buffers: "1GB",
  min_wal_size: "4GB",
  max_wal_size: "4GB",
};

/** What all runs share: one PostgreSQL, one receiver that answers and one that never does. */
export class Rig {
  /** @type {Options} */
  options;
  /** @type {import("../tests/harness/postgres.js").Postgres} */
  postgres;
  /** @type {import("./receiver.js").Receiver} */
  receiver;
  /** @type {{url: string, sockets: Set<unknown>}} */
  tarpit;
  /** @type {string} The path of the authority behind the receiver's certificate. */
  caBundle;
  masterKey = randomBytes(32).toString("base64");
  /** @type {Database} */
  #cluster;
  /** @type {Set<string>} */
  #templates = new Set();

  /**
   * @param {Scope} scope
   * @param {Options} options
   */
  static async start(scope, options) {
    const rig = new Rig();
    rig.options = options;
    rig.postgres = await startPostgres(scope, { settings: { ...POSTGRES, ...options.postgres } });
    rig.#cluster = new Database(scope, rig.postgres.url, []);

    const authority = await createAuthority(scope);
    rig.caBundle = authority.bundle;
    rig.receiver = await startNginx(scope, await authority.issue());

    const tarpit = createServer((socket) => socket.on("error", () => {}).resume());
    const { port, sockets } = await listen(scope, tarpit);
    rig.tarpit = { url: `http://127.0.0.1:${port}/hook`, sockets };
    return rig;
  }

  /** @returns {Promise<string>} */
  version() {
    return this.#cluster.value("SELECT split_part(current_setting('server_version'), ' ', 1)");
  }

  /**
   * @param {number} count
   * @returns {number} That many at this scale, and at least one.
   */
  scaled(count) {
    return Math.ceil(count * this.options.scale);
  }

  /**
   * Fills a database the first time that `name` is asked for. Copying it is far quicker.
   *
   * @param {string} name
   * @param {(scope: Scope, db: Database) => Promise<void>} fill
   * @returns {Promise<string>} `name`.
   */
  async template(name, fill) {
    if (this.#templates.has(name)) return name;
    await this.#cluster.query(`CREATE DATABASE ${name}`);
    await scoped(async (scope) => {
      const db = this.#open(scope, name);
      await fill(scope, db);
      await onFilledTables(db, "VACUUM");
    });
    this.#templates.add(name);
    return name;
  }

  /**
   * Makes the database of one run, with nothing left to write from earlier ones.
   *
   * @param {Scope} scope
   * @param {string} [template]
   * @param {Record<string, number>} [settings] PostgreSQL's, for this database alone.
   */
  async database(scope, template = "template0", settings = {}) {
    // Since version 15 the default is to copy through the log, which takes several times as long.
    const strategy = parseInt(await this.version()) >= 15 ? "STRATEGY FILE_COPY" : "";
    await this.#cluster.query(`CREATE DATABASE run TEMPLATE ${template} ${strategy}`);
    scope.after(() => this.drop({ name: "run" }));
    for (const [name, value] of Object.entries(settings)) {
      await this.#cluster.query(`ALTER DATABASE run SET ${name} = ${value}`);
    }
    const db = this.#open(scope, "run");
    // A copy lacks the row counts by which vacuums are scheduled.
    await onFilledTables(db, "ANALYZE");
    await Promise.all([db.query("CHECKPOINT"), this.receiver.clear()]);
    return db;
  }

  /** @param {{name: string}} db */
  drop({ name }) {
    return this.#cluster.query(`DROP DATABASE ${name} WITH (FORCE)`);
  }

  /**
   * @param {Scope} scope
   * @param {string} name
   */
  #open(scope, name) {
    return new Database(scope, urlWith(this.postgres.url, { pathname: `/${name}` }), []);
  }
}

/**
 * Empty tables are left as a new installation has them.
 *
 * @param {Database} db
 * @param {"VACUUM" | "ANALYZE"} command
 */
async function onFilledTables(db, command) {
  const { rows } = await db.query(
    "SELECT relid::regclass AS name FROM pg_stat_user_tables WHERE pg_relation_size(relid) > 0",
  );
  await Promise.all(rows.map(({ name }) => db.query(`${command} ${name}`)));
}
