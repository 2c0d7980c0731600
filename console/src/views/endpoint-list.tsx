import type { Endpoint } from "@api/endpoint";

import { endpointName, kindOf } from "../kinds";
import { Badge, Time } from "../ui/parts";
import type { TableProps } from "../ui/table";
import { certificateLook, healthLook, statusLook } from "./looks";

export function EndpointBadges({ endpoint }: { endpoint: Endpoint }) {
  const status = statusLook(endpoint);
  const certificate = certificateLook(endpoint);
  return (
    <span class="badges">
      {status && <Badge {...status} />}
      <Badge {...healthLook(endpoint)} />
      {certificate && <Badge {...certificate} />}
    </span>
  );
}

function typeName(pattern: string): string {
  return pattern === "*" ? "All types" : pattern;
}

/** What it subscribes to. A portal is told that there are hidden types, and not which. */
export function typeNames({ types, getsHiddenTypes }: Endpoint): string[] {
  const unlisted = getsHiddenTypes && !types.includes("*");
  return [...types.map(typeName), ...(unlisted ? ["Unlisted types"] : [])];
}

function summary(endpoint: Endpoint): string {
  const { gets } = kindOf(endpoint);
  if (gets) return gets;
  const [first = "", ...rest] = typeNames(endpoint);
  return rest.length > 0 ? `${first} +${rest.length}` : first;
}

export function endpointTable(withTenant: boolean): TableProps<Endpoint> {
  return {
    id: (row) => row.id,
    href: (row) => `/endpoints/${row.id}`,
    columns: [
      {
        label: "Endpoint",
        class: "wide",
        cell: (row) => (
          <>
            {endpointName(row)}
            {row.description && <small>{row.description}</small>}
          </>
        ),
      },
      withTenant && {
        label: "Tenant",
        cell: (row) => row.tenant || <span class="muted">All tenants</span>,
      },
      { label: "Gets", cell: (row) => <span title={row.types.join(", ")}>{summary(row)}</span> },
      { label: "Health", cell: (row) => <EndpointBadges endpoint={row} /> },
      {
        label: "Last success",
        cell: (row) => <Time at={row.health?.lastSuccessAt} />,
        class: "end",
      },
    ],
  };
}
