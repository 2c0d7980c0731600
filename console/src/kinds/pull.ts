import { Endpoint_Kind } from "@api/endpoint";

import { type Kind, nameById } from "./kind";

export const pull: Kind = {
  number: Endpoint_Kind.PULL,
  label: "Pull",
  offer: "claimed by your listeners",
  name: (endpoint) => nameById("Pull", endpoint),
  belongsToHost: true,
  has: {
    editor: true,
    headers: false,
    types: true,
    filters: true,
    secret: false,
    breaker: false,
    tests: true,
    transformation: false,
  },
};
