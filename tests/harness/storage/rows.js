// What the other files of this folder share: how ids are stored, and how rows are picked.

/**
 * @typedef {object} Target
 * @property {import("../database.js").Database} db
 * @property {string} [environment] Confines the functions that say so. Without it they cover all.
 */

/** @param {string} id An event's. */
export const storedEventId = (id) => id.slice("evt_".length);

/** @param {{id: string}} endpoint */
export const storedEndpointId = ({ id }) => BigInt(`0x${id.slice("ep_".length)}`);

/** SQL for the public id of the event whose row is in view. */
export const EVENT_ID = "'evt_' || replace(id::text, '-', '')";

/**
 * @param {Promise<import("pg").QueryResult>} query
 * @returns {Promise<any[]>} The first column of each row.
 */
export const firstColumn = async (query) => (await query).rows.map((row) => Object.values(row)[0]);

/**
 * Throws if a statement found no row, since a test that set nothing up would prove nothing.
 *
 * @param {Promise<import("pg").QueryResult | import("pg").QueryResult[]>} query
 */
export async function mustFind(query) {
  for (const { command, rowCount } of [await query].flat()) {
    if (rowCount === 0) throw new Error(`the test's ${command} found no row`);
  }
}

/**
 * Takes locks in a new transaction.
 *
 * @param {import("../database.js").Database} db
 * @param {string} sql
 * @param {unknown[]} [params]
 * @returns {Promise<import("pg").Client>} The connection, which holds them until the test commits.
 */
export async function hold(db, sql, params) {
  const session = await db.begin();
  await mustFind(session.query(sql, params));
  return session;
}
