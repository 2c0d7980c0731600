import { type SQL, sql } from "drizzle-orm";

import { emitter } from "../emit.js";
import type { Run } from "../statements.js";
import { testKit } from "../test-kit.js";

// These fit whatever the application's driver and tables are.
interface Database {
  execute(query: SQL): PromiseLike<unknown>;
}
interface Transaction extends Database {
  rollback(): never;
}

type Rows = { value: string }[];

const run: Run<Database> = async (db, statement) => {
  const texts = statement.sql.split("?");
  const query = sql(Object.assign(texts, { raw: texts }), ...statement.values);
  // Drizzle returns what its driver did.
  const result = (await db.execute(query)) as Rows | { rows: Rows };
  return ("rows" in result ? result.rows : result).map(({ value }) => value);
};

export const emit = emitter<Transaction>(run, (db) => !("rollback" in db));
export const { emitted, reset, capture } = testKit(run);
