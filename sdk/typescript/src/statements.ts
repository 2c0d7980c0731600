// The SQL that emits. Every value is bound as text, so no driver's conversions can alter it.

import { randomBytes } from "node:crypto";

import { checkFields, type NewEvent, payloadOf, tenantOf } from "./event.js";

/** An event, and where in the database it goes. */
export interface SqlEvent extends NewEvent {
  /** Defaults to `default`. */
  environment?: string;
  /** Postern's schema in PostgreSQL. Defaults to `postern`. */
  schema?: string;
}

/** SQL with a `?` for each value. */
export interface Statement {
  sql: string;
  values: string[];
}

/** Runs a statement on a library's connection, and returns its one column, which is named `value`. */
export type Run<Db> = (db: Db, statement: Statement) => Promise<string[]>;

const CASTS: Record<string, string> = {
  channels: "::text[]",
  redact: "::text[]",
  deliver_at: "::timestamptz",
  expires_at: "::timestamptz",
};

/** The SQL with `$1`, `$2` and so on. */
export function numbered({ sql }: Statement): string {
  let count = 0;
  return sql.replaceAll("?", () => `$${++count}`);
}

export function quoted(schema = "postern"): string {
  if (/^[a-z_][a-z0-9_]*$/.test(schema)) return `"${schema}"`;
  throw new TypeError("schema: must be of a-z, 0-9 and _, and not begin with a digit");
}

/** Selects the event's id. */
export function postgresEmit(event: SqlEvent): Statement {
  const given = columns(event, (time) => time.toISOString(), postgresArray);
  const named = Object.keys(given).map((name) => `${name} => ?::text${CASTS[name] ?? ""}`);
  return {
    sql: `SELECT ${quoted(event.schema)}.emit(${named.join(", ")}) AS value`,
    values: Object.values(given),
  };
}

export function mysqlEmit(event: SqlEvent, eventId: string): Statement {
  const given = { event_id: eventId, ...columns(event, mysqlTime, JSON.stringify) };
  const names = Object.keys(given);
  return {
    sql: `INSERT INTO postern_outbox (${names.join()}) VALUES (${names.map(() => "?").join()})`,
    values: Object.values(given),
  };
}

/** As Postern makes them: the time in microseconds, and then 72 random bits. */
export const newEventId = () =>
  `evt_${(Date.now() * 1000).toString(16).padStart(14, "0")}${randomBytes(9).toString("hex")}`;

function columns(
  event: SqlEvent,
  timeText: (time: Date) => string,
  arrayText: (values: readonly string[]) => string,
): Record<string, string> {
  checkFields(event, ["environment", "schema"]);
  const optional = {
    tenant: tenantOf(event),
    idempotency_key: event.idempotencyKey,
    ordering_key: event.orderingKey,
    channels: event.channels?.length && arrayText(event.channels),
    deliver_at: event.deliverAt && timeText(event.deliverAt),
    expires_at: event.expiresAt && timeText(event.expiresAt),
    redact: event.redact?.length && arrayText(event.redact),
    traceparent: event.traceparent,
    environment: event.environment,
  };
  const given = Object.entries(optional).filter(([, value]) => value);
  return { type: event.type, payload: payloadOf(event), ...Object.fromEntries(given) };
}

const postgresArray = (values: readonly string[]) =>
  `{${values.map((value) => `"${value.replace(/["\\]/g, "\\$&")}"`).join()}}`;

const mysqlTime = (time: Date) => time.toISOString().replace("T", " ").slice(0, -1);
