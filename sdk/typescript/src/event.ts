// What an event is made of, however it is emitted.

import { randomUUID } from "node:crypto";

/** A name, such as a UUID, or a whole number. */
export type Tenant = string | number | bigint;

/** The arguments of `postern.emit()` in SQL. */
export interface NewEvent {
  type: string;
  /** A string is JSON text, and is sent as it is. Anything else is stringified, bigints too. */
  payload: unknown;
  tenant?: Tenant | null;
  idempotencyKey?: string;
  orderingKey?: string;
  channels?: readonly string[];
  deliverAt?: Date;
  expiresAt?: Date;
  redact?: readonly string[];
  traceparent?: string;
}

const FIELDS: Record<keyof NewEvent, true> = {
  type: true,
  payload: true,
  tenant: true,
  idempotencyKey: true,
  orderingKey: true,
  channels: true,
  deliverAt: true,
  expiresAt: true,
  redact: true,
  traceparent: true,
};

/** The compiler finds a stray field only in a literal, and JavaScript has no compiler. */
export function checkFields(event: NewEvent, others: readonly string[] = []): void {
  for (const [name, value] of Object.entries(event)) {
    if (value !== undefined && !(name in FIELDS) && !others.includes(name)) {
      throw new TypeError(`${name}: an event has no such field here`);
    }
  }
  for (const name of ["channels", "redact"] as const) {
    if (!Array.isArray(event[name] ?? [])) throw new TypeError(`${name}: must be an array`);
  }
}

export function tenantText(tenant: Tenant): string {
  if (typeof tenant === "string" || typeof tenant === "bigint" || Number.isSafeInteger(tenant)) {
    return String(tenant);
  }
  throw new TypeError("tenant: must be a string, a bigint or a safe integer");
}

/** An event's tenant, which it need not have. */
export const tenantOf = ({ tenant }: NewEvent) => tenantText(tenant ?? "");

export function payloadOf({ payload }: NewEvent): string {
  if (typeof payload === "string") return payload;
  if (payload instanceof Uint8Array)
    return new TextDecoder("utf-8", { fatal: true }).decode(payload);

  // JSON.stringify refuses a bigint, so each goes through as a marked string, and is then unquoted.
  let mark: string | undefined;
  const text = JSON.stringify(payload, (_, value: unknown) =>
    typeof value === "bigint" ? `${(mark ??= randomUUID())}${value}` : value,
  ) as string | undefined;
  if (text === undefined)
    throw new TypeError("payload: must be JSON text, or a value that has one");
  return mark ? text.replace(new RegExp(`"${mark}(-?\\d+)"`, "g"), "$1") : text;
}
