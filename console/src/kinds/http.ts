import { Endpoint_Kind } from "@api/endpoint";

import { type Kind, nameByUrl } from "./kind";

export const http: Kind = {
  number: Endpoint_Kind.HTTP,
  label: "HTTP",
  offer: "posted to a URL",
  name: nameByUrl,
  belongsToHost: false,
  has: {
    editor: true,
    url: true,
    headers: true,
    types: true,
    filters: true,
    secret: true,
    breaker: true,
    tests: true,
  },
};
