import type { ClientBase, Pool } from "pg";

import { emitter } from "../emit.js";
import { numbered, type Run } from "../statements.js";
import { testKit } from "../test-kit.js";

const run: Run<ClientBase | Pool> = async (db, statement) => {
  const { rows } = await db.query<{ value: string }>(numbered(statement), statement.values);
  return rows.map(({ value }) => value);
};

export const emit = emitter<ClientBase>(run, (db) => "totalCount" in db);
export const { emitted, reset, capture } = testKit(run);
