// What every call has in common, and the protos do not say. It follows libs/common/gateway.

/** @import { Schema } from "./values.js" */

export const INTRODUCTION = `\
Postern's public calls, in the Connect protocol's unary form. Each also takes and returns \
\`application/proto\`.

A response spells a field \`idempotencyKey\`, and leaves out most that are empty, zero or false. \
A request may also spell it \`idempotency_key\`, as these descriptions do. An unknown field is refused.

A 64-bit number is a string, and a mask is fields' names between commas. A duration is in seconds, \
as in \`"1.5s"\`; in a request it can have any unit, as in \`"1h"\`.

Beyond what the schemas say, a request may have a number or a boolean in a string, an enum's number \
or its name in any case, a lone value for a list of one, and \`null\` for a field that is left out. \
A \`payload\` of \`null\` is that JSON.`;

export const SECURITY_SCHEMES = {
  key: {
    type: "http",
    scheme: "bearer",
    description: "An API key's secret, or a portal link's token.",
  },
};

/**
 * @param {string} name
 * @param {string} description
 * @param {Schema} schema
 */
const header = (name, description, schema) => ({ name, in: "header", description, schema });

export const HEADERS = [
  header(
    "idempotency-key",
    "Makes a call safe to repeat: for 24 hours, a repeat gets the first answer and changes " +
      "nothing. Reads and ConsumerService ignore it.",
    { type: "string", minLength: 1, maxLength: 255, pattern: "^[ -~]+$" },
  ),
  header(
    "postern-tenant",
    "Narrows the call to one tenant, as if its key had been made for that tenant.",
    { type: "string", minLength: 1, maxLength: 255 },
  ),
  header(
    "postern-tenant-bin",
    "`postern-tenant` in base64, for a name that is not printable ASCII.",
    { type: "string", minLength: 1, contentEncoding: "base64" },
  ),
  header(
    "connect-timeout-ms",
    "How long the call may take. The default and the most is a minute.",
    {
      type: "integer",
      minimum: 0,
    },
  ),
];

/** @param {Schema} schema */
export const json = (schema) => ({ "application/json": { schema } });

export const ERROR = {
  description: "Why a call failed.",
  type: "object",
  required: ["code", "message"],
  properties: {
    code: { description: "A gRPC code in lower case, such as `not_found`.", type: "string" },
    message: { description: "For people: the field, and then the cause.", type: "string" },
  },
};

/** @param {string} description */
const failure = (description) => ({
  description,
  content: json({ $ref: "#/components/schemas/Error" }),
});

/** By HTTP status. */
export const FAILURES = {
  400: failure(
    "`invalid_argument`: the request is wrong, and nothing was changed. `failed_precondition`: " +
      "the state of things forbids it, or a confirmation is missing.",
  ),
  401: failure("`unauthenticated`: the key is missing, unknown, revoked or expired."),
  403: failure(
    "`permission_denied`: the key may not do this, or the request names another tenant.",
  ),
  404: failure("`not_found`: it does not exist, or it belongs to another tenant or environment."),
  409: failure(
    "`already_exists`: an idempotency key was used for something else, or a name is taken. " +
      "`aborted`: something was busy, so try again.",
  ),
  413: failure("The body is too large."),
  415: failure("The content type or encoding is not one that Postern reads."),
  429: {
    ...failure("`resource_exhausted`: the key's rate limit or a server's limit was reached."),
    headers: {
      "Retry-After": {
        description: "The seconds to wait.",
        required: true,
        schema: { type: "integer" },
      },
    },
  },
  431: failure("The headers are too large."),
  500: failure("A fault in Postern."),
  501: failure("The transfer encoding is not `chunked`."),
  503: failure(
    "`unavailable`: the database or a service was unreachable. The call may have taken effect.",
  ),
  504: failure("`deadline_exceeded`: the call took too long. It may have taken effect."),
};
