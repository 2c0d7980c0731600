import { type Endpoint, Endpoint_AuditFormat, Endpoint_Kind } from "@api/endpoint";

import { type Kind, nameByUrl } from "./kind";

function options({ auditFormat, auditOutput: output }: Endpoint): string[] {
  const lists = Object.entries({
    allow: output?.allowActions,
    deny: output?.denyActions,
    drop: output?.dropFields,
    mask: output?.maskFields,
    hash: output?.hashFields,
  }).flatMap(([name, items]) => (items?.length ? `${name}: ${items.join(", ")}` : []));
  const format = `format: ${Endpoint_AuditFormat[auditFormat]}`;
  return [format, ...lists, ...(output?.checkpoints ? ["checkpoints"] : [])];
}

export const auditStream: Kind = {
  number: Endpoint_Kind.AUDIT_STREAM,
  label: "Audit stream",
  name: nameByUrl,
  gets: "The audit log",
  method: "POST",
  url: { label: "URL", example: "https://siem.example.com/events" },
  options,
  belongsToHost: false,
  has: {
    editor: true,
    headers: true,
    types: false,
    filters: false,
    secret: true,
    breaker: true,
    tests: false,
    transformation: false,
  },
};
