import { Link } from "wouter-preact";

import { count } from "../lib/format";
import { EndpointName } from "../views/endpoint-name";

/** Names some endpoints, one on a line, and says how many of `total` it leaves out. */
export function EndpointLinks({ ids, total }: { ids: string[]; total: number }) {
  if (total === 0) return <span class="muted">None</span>;
  return (
    <span class="lines">
      {ids.map((id) => (
        <Link key={id} href={`/endpoints/${id}`}>
          <EndpointName id={id} />
        </Link>
      ))}
      {total > ids.length && <small>and {count(total - ids.length)} more</small>}
    </span>
  );
}
