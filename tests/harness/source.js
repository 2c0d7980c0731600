import { uniqueName } from "./database.js";
import { run } from "./process.js";
import { binary } from "./service.js";
import { SOURCE_OUTBOX, writeToSourceOutbox } from "./storage/sources.js";
import { until } from "./until.js";

/** @import { Dialect } from "./dialects.js" */
/** @import { Scope } from "./scope.js" */

/** Another database's outbox table, as its host application sees it. */
export class Source {
  /**
   * @param {Dialect} dialect
   * @param {import("./database.js").Database | import("./mysql-database.js").MysqlDatabase} db
   * @param {string} table As SQL names it.
   * @param {{name: string, url: string}} role The relays'.
   * @param {Record<string, any>} [fields] More of its entry in the file of sources.
   */
  constructor(dialect, db, table, role, fields) {
    this.dialect = dialect;
    this.db = db;
    this.table = table;
    this.role = role;
    /** @type {{name: string} & Record<string, any>} */
    this.entry = { name: uniqueName(dialect.name), url: role.url, ...fields };
  }

  /** @returns {string} */
  get name() {
    return this.entry.name;
  }

  /**
   * @param {Record<string, unknown>[]} rows All have the same columns.
   * @param {{query: Function}} [session]
   */
  async insert(rows, session = this.db) {
    const columns = Object.keys(rows[0]);
    const params = [];
    const tuples = rows.map((row) => `(${columns.map((name) => `$${params.push(row[name])}`)})`);
    const names = columns.map(this.dialect.quote);
    await session.query(`INSERT INTO ${this.table} (${names}) VALUES ${tuples}`, params);
  }

  /**
   * Runs `work` in a transaction, and commits it.
   *
   * @template T
   * @param {(session: {query: Function}) => Promise<T>} work
   * @returns {Promise<T>}
   */
  async commit(work) {
    const session = await this.db.begin();
    try {
      const result = await work(session);
      await session.query("COMMIT");
      return result;
    } finally {
      await session.end();
    }
  }

  /**
   * Emits into Postern's own layout, in the way that a host of this dialect does.
   *
   * @param {Record<string, unknown>} [fields] The arguments of emit(), by name.
   * @param {{query: Function}} [session] One in which a transaction has begun.
   * @returns {Promise<string>} The event's id.
   */
  emit(fields, session) {
    if (!session) return this.commit((own) => this.emit(fields, own));
    return writeToSourceOutbox(this, { type: "test.event", payload: "{}", ...fields }, session);
  }

  /** @returns {Promise<number>} How many rows its table has. */
  countRows() {
    return this.db.count(this.table);
  }

  async emptied() {
    await until(async () => (await this.countRows()) === 0, `${this.name} to be emptied`);
  }

  /** Waits until a relay is waiting for a lock. */
  async blocked() {
    await until(() => this.db.countBlocked(), `a relay to wait for a lock in ${this.name}`);
  }
}

/** The relays' role gets the rights that the docs ask for, and no more. */
async function open(dialect, db, table, fields) {
  const role = await db.createRole();
  const change = fields?.columns?.processed ? "UPDATE" : "DELETE";
  await db.query(`GRANT SELECT, ${change} ON ${table} TO ${role.name}`);
  return new Source(dialect, db, table, role, fields);
}

/**
 * @param {Dialect} dialect
 * @param {string[]} flags
 * @returns {Promise<string>} What `postern sources sql` prints.
 */
export async function sourceSql(dialect, ...flags) {
  const args = ["sources", "sql", "--dialect", dialect.name, ...flags];
  return (await run(binary("postern"), args)).stdout;
}

/**
 * Makes a new database, with Postern's own layout in it.
 *
 * @param {Scope} scope
 * @param {Dialect} dialect
 * @param {{server?: object, entry?: object}} [options]
 */
export async function createSource(scope, dialect, { server, entry } = {}) {
  const db = await dialect.createDatabase(scope, server);
  await db.query(await sourceSql(dialect));
  return open(dialect, db, SOURCE_OUTBOX[dialect.name], entry);
}

/**
 * Makes a new database, with a table such as a team already has.
 *
 * @param {Scope} scope
 * @param {Dialect} dialect
 * @param {object} options
 * @param {string} [options.table]
 * @param {Record<string, string>} options.layout Each column's definition, whose first word is a
 *   key of the dialect's `types` or one of its own.
 * @param {object} options.entry It names the table, unless it has a preset.
 * @param {object} [options.server]
 */
export async function adoptTable(scope, dialect, { table = "outgoing", layout, entry, server }) {
  const { quote, types } = dialect;
  const db = await dialect.createDatabase(scope, server);
  const columns = Object.entries(layout).map(
    ([name, definition]) => `${quote(name)} ${definition.replace(/^\w+/, (it) => types[it] ?? it)}`,
  );
  await db.query(`CREATE TABLE ${quote(table)} (${columns})`);
  return open(dialect, db, quote(table), { ...(!entry.preset && { table }), ...entry });
}

/** A table for `adoptTable` with no id that Postern could keep, so only receipts tell a repeat. */
export const NUMBERED_TABLE = {
  layout: {
    id: "serial PRIMARY KEY",
    type: "name",
    payload: "text",
    tenant: "name",
    ordering_key: "name",
    channels: "text",
  },
  entry: {
    columns: {
      id: "id",
      order: "id",
      type: "type",
      payload: "payload",
      tenant: "tenant",
      ordering_key: "ordering_key",
      channels: "channels",
    },
  },
};
