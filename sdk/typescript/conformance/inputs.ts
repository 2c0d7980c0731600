// Turns the cases' JSON into what an application would pass, and back.

import { PosternError, type SqlEvent, type Tenant, VerificationError } from "postern-sdk";

export type Json = Record<string, unknown>;

export const tenantOf = (given: unknown) =>
  ((given as { uuid?: string } | undefined)?.uuid ?? given) as Tenant;

export function eventOf(given: Json): SqlEvent {
  const fields = Object.entries(given).map(([name, value]): [string, unknown] => [
    name.replace(/_(.)/g, (_, first: string) => first.toUpperCase()),
    name.endsWith("_at") ? new Date(value as string) : value,
  ]);
  const native = { type: "", payload: { z: 9007199254740993n, a: ["<é>", null] } };
  return { ...native, ...Object.fromEntries(fields), tenant: tenantOf(given.tenant) };
}

export const snakeCased = (fields: object): Json =>
  Object.fromEntries(
    Object.entries(fields).map(([name, it]) => [name.replace(/[A-Z]/g, "_$&").toLowerCase(), it]),
  );

/** Tries each input in turn. */
export async function outcomes<Input>(inputs: Input[], attempt: (input: Input) => unknown) {
  const all = [];
  for (const input of inputs) {
    try {
      all.push({ result: await attempt(input) });
    } catch (error) {
      const unverified = error instanceof VerificationError ? "unverified" : undefined;
      const code = error instanceof PosternError ? error.code : unverified;
      // Drizzle wraps the database's error in its own.
      const { message, cause } = error as Error;
      all.push({ error: { code, message: [message, (cause as Error)?.message].join("\n") } });
    }
  }
  return all;
}
