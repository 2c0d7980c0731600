import { Endpoint_Kind } from "@api/endpoint";

import { type Kind, nameById } from "./kind";

/** Stands for a kind of a later release. The pages offer only what suits every kind. */
export const unknown: Kind = {
  number: Endpoint_Kind.KIND_UNSPECIFIED,
  label: "Unknown",
  name: (endpoint) => endpoint.url || nameById("Unknown kind", endpoint),
  belongsToHost: true,
  has: {
    editor: false,
    headers: false,
    types: false,
    filters: false,
    secret: false,
    breaker: false,
    tests: false,
    transformation: false,
  },
};
