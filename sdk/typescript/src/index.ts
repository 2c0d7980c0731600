export { Client, type ClientOptions } from "./client.js";
export { type Code, PosternError } from "./errors.js";
export type { NewEvent, Tenant } from "./event.js";
export { type Handler, type ListenOptions, Reject } from "./listener.js";
export type { Listing } from "./methods.js";
export { type Envelope, Receiver, VerificationError } from "./receiver.js";
export type { SqlEvent } from "./statements.js";
export type { Emitted, TestKit } from "./test-kit.js";
export type { CallOptions } from "./transport.js";
