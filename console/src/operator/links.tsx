// A tenant's or a type's name can hold dots and slashes, so it goes in the query.

import { Link } from "wouter-preact";

import { withParams } from "../lib/params";

export const tenantHref = (tenant: string) => withParams("/tenants/view", { tenant });
export const typeHref = (name: string) => withParams("/types/view", { name });

export function TenantLink({ id }: { id: string }) {
  return <Link href={tenantHref(id)}>{id}</Link>;
}

export function EventLink({ id }: { id: string }) {
  return (
    <Link href={`/events/${id}`}>
      <code>{id}</code>
    </Link>
  );
}
