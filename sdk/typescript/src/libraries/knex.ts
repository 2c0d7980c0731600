import type { Knex } from "knex";

import { emitter } from "../emit.js";
import type { Run } from "../statements.js";
import { testKit } from "../test-kit.js";

const run: Run<Knex> = async (db, { sql, values }) => {
  const { rows } = await db.raw<{ rows: { value: string }[] }>(sql, values);
  return rows.map(({ value }) => value);
};

export const emit = emitter<Knex.Transaction>(run, (db) => !db.isTransaction);
export const { emitted, reset, capture } = testKit(run);
