import { Endpoint_Kind } from "@api/endpoint";

import { type Kind, nameByUrl } from "./kind";

export const auditStream: Kind = {
  number: Endpoint_Kind.AUDIT_STREAM,
  label: "Audit stream",
  name: nameByUrl,
  gets: "The audit log",
  belongsToHost: false,
  has: {
    editor: true,
    url: true,
    headers: true,
    types: false,
    filters: false,
    secret: true,
    breaker: true,
    tests: false,
  },
};
