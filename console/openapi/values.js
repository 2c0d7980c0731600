// The JSON forms of Protobuf's own types. What a request may hold follows
// libs/common/platform/json/message.cc.

import { ScalarType } from "@bufbuild/protobuf";

/** @typedef {Record<string, unknown>} Schema */
/** @typedef {"request" | "response"} Direction */

const SECONDS = "-?[0-9]+(\\.[0-9]{1,9})?s";
const WITH_UNITS = "([0-9]+(\\.[0-9]+)?(ms|s|m|h|d))+";
const BASE64 = { contentEncoding: "base64", pattern: "^[A-Za-z0-9+/_-]*={0,2}$" };
const INT32 = { format: "int32", minimum: -(2 ** 31), maximum: 2 ** 31 - 1 };
const INT64 = { format: "int64", pattern: "^-?[0-9]+$" };

/** @param {Schema} schema */
const bothWays = (schema) => ({ request: schema, response: schema });

/** @type {Partial<Record<ScalarType | string, Record<Direction, Schema>>>} */
export const VALUES = {
  [ScalarType.BOOL]: bothWays({ type: "boolean" }),
  [ScalarType.BYTES]: bothWays({ type: "string", ...BASE64 }),
  [ScalarType.DOUBLE]: bothWays({ type: "number", format: "double" }),
  [ScalarType.INT32]: bothWays({ type: "integer", ...INT32 }),
  [ScalarType.INT64]: {
    request: { type: ["string", "integer"], ...INT64 },
    response: { type: "string", ...INT64 },
  },
  [ScalarType.STRING]: bothWays({ type: "string" }),
  "google.protobuf.Duration": {
    request: { type: "string", pattern: `^(0|${SECONDS}|${WITH_UNITS})$`, examples: ["90s"] },
    response: { type: "string", pattern: `^${SECONDS}$`, examples: ["90s"] },
  },
  "google.protobuf.FieldMask": bothWays({ type: "string", pattern: "^[A-Za-z0-9_., ]*$" }),
  "google.protobuf.Timestamp": bothWays({ type: "string", format: "date-time" }),
};

/** The fields that a request can give JSON itself, in place of its text. */
export const HOLDS_JSON = new Set(["payload", "example", "schemas", "context"]);
