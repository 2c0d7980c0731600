// Opens a transaction in each library's own way. Only the library that is asked for is imported.
// Those named `-pool` pass what the SDK's types refuse, as JavaScript could.

import type { Emitted, SqlEvent, TestKit } from "postern-sdk";

/** A library's part of the SDK, on one transaction. */
export interface Bound {
  emit(event: SqlEvent): Promise<string>;
  emitted(schema?: string): Promise<Emitted[]>;
  reset(schema?: string): Promise<void>;
}

type Work = (sdk: Bound) => Promise<void>;
type Adapter<Db> = { emit: (db: Db, event: SqlEvent) => Promise<string> } & Partial<TestKit<Db>>;

const bind = <Db>(adapter: NoInfer<Adapter<Db>>, db: Db): Bound => ({
  emit: (event) => adapter.emit(db, event),
  emitted: (schema) => adapter.emitted!(db, schema),
  reset: (schema) => adapter.reset!(db, schema),
});

async function pg(url: string, work: Work, pooled = false) {
  const [{ Pool }, sdk] = await Promise.all([import("pg"), import("postern-sdk/pg")]);
  const pool = new Pool({ connectionString: url });
  const client = await pool.connect();
  try {
    await client.query("BEGIN");
    await work(bind(sdk, pooled ? (pool as never) : client));
    await client.query("COMMIT");
  } finally {
    client.release(true);
    await pool.end();
  }
}

async function postgres(url: string, work: Work, pooled = false) {
  const sdk = await import("postern-sdk/postgres");
  const { default: connect } = await import("postgres");
  const sql = connect(url, { transform: connect.camel, types: { bigint: connect.BigInt } });
  await sql.begin((tx) => work(bind(sdk, pooled ? (sql as never) : tx))).finally(() => sql.end());
}

async function knex(url: string, work: Work, pooled = false) {
  const sdk = await import("postern-sdk/knex");
  const db = (await import("knex")).default({ client: "pg", connection: url });
  await db
    .transaction((tx) => work(bind(sdk, pooled ? (db as never) : tx)))
    .finally(() => db.destroy());
}

async function drizzleOnPg(url: string, work: Work, pooled = false) {
  const sdk = await import("postern-sdk/drizzle");
  const db = (await import("drizzle-orm/node-postgres")).drizzle(url);
  await db
    .transaction((tx) => work(bind(sdk, pooled ? (db as never) : tx)))
    .finally(() => db.$client.end());
}

async function drizzleOnPostgres(url: string, work: Work) {
  const sdk = await import("postern-sdk/drizzle");
  const db = (await import("drizzle-orm/postgres-js")).drizzle(url);
  await db.transaction((tx) => work(bind(sdk, tx))).finally(() => db.$client.end());
}

async function mysql2(url: string, work: Work) {
  const sdk = await import("postern-sdk/mysql2");
  const connection = await (await import("mysql2/promise")).createConnection(url);
  try {
    await connection.beginTransaction();
    await work(bind(sdk, connection));
    await connection.commit();
  } finally {
    await connection.end();
  }
}

async function mysql2Pool(url: string, work: Work) {
  const sdk = await import("postern-sdk/mysql2");
  const pool = (await import("mysql2/promise")).createPool(url);
  await work(bind(sdk, pool)).finally(() => pool.end());
}

export const LIBRARIES = {
  pg,
  postgres,
  knex,
  mysql2,
  "drizzle-pg": drizzleOnPg,
  "drizzle-postgres": drizzleOnPostgres,
  "pg-pool": (url: string, work: Work) => pg(url, work, true),
  "postgres-pool": (url: string, work: Work) => postgres(url, work, true),
  "knex-pool": (url: string, work: Work) => knex(url, work, true),
  "drizzle-pool": (url: string, work: Work) => drizzleOnPg(url, work, true),
  "mysql2-pool": mysql2Pool,
};
