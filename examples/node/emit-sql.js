// Places an order and emits order.placed, in one transaction.

import pg from "pg";
import { emit } from "postern-sdk/pg";

/**
 * @param {pg.ClientBase} db One connection. A pool's `query` would not keep to the transaction.
 * @param {string} tenant
 * @param {string} item
 * @returns {Promise<string>} The event's id.
 */
async function placeOrder(db, tenant, item) {
  await db.query("BEGIN");
  try {
    const order = await db.query("INSERT INTO orders (tenant, item) VALUES ($1, $2) RETURNING id", [
      tenant,
      item,
    ]);
    const payload = { order: order.rows[0].id, item };
    const eventId = await emit(db, { type: "order.placed", payload, tenant });
    await db.query("COMMIT");
    return eventId;
  } catch (error) {
    await db.query("ROLLBACK");
    throw error;
  }
}

const [tenant, item] = process.argv.slice(2);
if (!tenant || !item) {
  console.error("usage: node emit-sql.js TENANT ITEM");
  process.exit(2);
}

const db = new pg.Client(process.env.POSTERN_DATABASE_URL);
await db.connect();
console.log(await placeOrder(db, tenant, item).finally(() => db.end()));
