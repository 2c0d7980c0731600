import type { ReservedSql, Sql, TransactionSql } from "postgres";

import { emitter } from "../emit.js";
import { numbered, type Run } from "../statements.js";
import { testKit } from "../test-kit.js";

// Only these are picked, so that an instance with custom types fits too.
type Queries = Pick<Sql, "unsafe">;
type Transaction = Queries & (Pick<TransactionSql, "prepare"> | Pick<ReservedSql, "release">);

const run: Run<Queries> = async (sql, statement) => {
  const rows = await sql.unsafe(numbered(statement), statement.values).values();
  return rows.map(([value]) => value as string);
};

export const emit = emitter<Transaction>(run, (sql) => "end" in sql);
export const { emitted, reset, capture } = testKit(run);
