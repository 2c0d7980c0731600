// The only test code that knows Postern's tables. When storage changes, this folder changes with it,
// and the tests do not. Use the public API instead wherever it tells the same.
//
// Most functions take a `Target` first, such as a Deployment or one of the end-to-end tests' Sites.

export * from "./answers.js";
export * from "./audit.js";
export * from "./contention.js";
export * from "./endpoints.js";
export * from "./events.js";
export * from "./fan-out.js";
export * from "./history.js";
export * from "./key-lookups.js";
export * from "./keys.js";
export * from "./large-history.js";
export * from "./outbox.js";
export * from "./queue.js";
export * from "./schema.js";
export * from "./search.js";
export * from "./seed.js";
export * from "./sources.js";
export * from "./tables.js";
export * from "./upkeep.js";
export * from "./usage.js";
