import { postgresEmit, type Run, type SqlEvent } from "./statements.js";

export interface Emit<Transaction> {
  /**
   * Writes an event in the application's transaction, and returns the event's id. What the database
   * refuses is thrown as the library's own error.
   */
  (transaction: Transaction, event: SqlEvent): Promise<string>;
}

export const poolRefusal = () =>
  new TypeError(
    "expected a transaction or its connection: a pool would not keep to your transaction",
  );

/** Makes the `emit` of a library for PostgreSQL. */
export function emitter<Transaction>(
  run: Run<Transaction>,
  isPool: (db: Transaction) => boolean,
): Emit<Transaction> {
  return async (transaction, event) => {
    if (isPool(transaction)) throw poolRefusal();
    const [eventId] = await run(transaction, postgresEmit(event));
    return eventId!;
  };
}
