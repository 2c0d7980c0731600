import { quoted, type Run } from "./statements.js";

export interface Emitted {
  id: string;
  environment: string;
  tenant?: string;
  type: string;
  payload: string;
  /** The payload, parsed. */
  data: unknown;
  channels: string[];
  idempotencyKey?: string;
  orderingKey?: string;
  deliverAt?: Date;
  expiresAt?: Date;
  redact: string[];
  traceparent?: string;
}

/**
 * Shows a test what its code has emitted, with no Postern service running. The test's database
 * needs the SQL of `postern migrate --print --test-kit`.
 */
export interface TestKit<Db> {
  /** The events that `db` can see, oldest first. Those of its open transaction are among them. */
  emitted: (db: Db, schema?: string) => Promise<Emitted[]>;
  /** Forgets every event, as part of any transaction that `db` has open. */
  reset: (db: Db, schema?: string) => Promise<void>;
  /** For the start of a test: resets, and gives a function that returns what was emitted since. */
  capture: (db: Db, schema?: string) => Promise<() => Promise<Emitted[]>>;
}

type Row = Record<"id" | "environment" | "type" | "payload", string> &
  Record<"tenant" | "idempotency_key" | "ordering_key" | "traceparent", string | null> &
  Record<"deliver_at" | "expires_at", string | null> &
  Record<"channels" | "redact", string[] | null>;

export function testKit<Db>(run: Run<Db>): TestKit<Db> {
  const kit: TestKit<Db> = {
    async emitted(db, schema) {
      const sql = `SELECT row_to_json(e)::text AS value FROM ${quoted(schema)}.emitted e`;
      return (await run(db, { sql, values: [] })).map((text) => parse(JSON.parse(text) as Row));
    },
    async reset(db, schema) {
      await run(db, { sql: `SELECT ${quoted(schema)}.reset()::text AS value`, values: [] });
    },
    async capture(db, schema) {
      await kit.reset(db, schema);
      return () => kit.emitted(db, schema);
    },
  };
  return kit;
}

const parse = (row: Row): Emitted => ({
  id: row.id,
  environment: row.environment,
  tenant: row.tenant || undefined,
  type: row.type,
  payload: row.payload,
  data: JSON.parse(row.payload),
  channels: row.channels ?? [],
  idempotencyKey: row.idempotency_key ?? undefined,
  orderingKey: row.ordering_key ?? undefined,
  deliverAt: row.deliver_at ? new Date(row.deliver_at) : undefined,
  expiresAt: row.expires_at ? new Date(row.expires_at) : undefined,
  redact: row.redact ?? [],
  traceparent: row.traceparent ?? undefined,
});
