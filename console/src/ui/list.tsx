import type { ComponentChildren } from "preact";

import { gather, type Page, type Paging } from "../lib/paging";
import { setParams, useParams } from "../lib/params";
import { type Call, useQuery } from "../lib/query";
import { useIsFiltered } from "./filters";
import { Loaded } from "./loaded";
import { Empty } from "./parts";
import { Table, type TableProps } from "./table";

const PAGE_SIZE = 25;

// Tokens only lead forwards, so this remembers the way back.
const cameFrom = new Map<string, string>();

interface ListProps<T> extends TableProps<T> {
  /** May depend on the address bar, and on nothing else that changes. */
  load: (paging: Paging, call: Call) => Promise<Page<T>>;
  /** Shown when there is nothing at all. */
  empty: ComponentChildren;
  /** The address bar says whose list it is, and holds no filter that could be dropped. */
  unfiltered?: boolean;
  /** Milliseconds between refreshes. */
  every?: number;
}

function Pager({ token, next, short }: { token: string; next: string; short: boolean }) {
  if (!token && !next) return null;
  const previous = cameFrom.get(token);
  const turn = (to: string) => {
    setParams({ page: to });
    document.querySelector(".list")?.scrollIntoView({ block: "start" });
  };
  const forward = () => {
    cameFrom.set(next, token);
    turn(next);
  };
  return (
    <nav class="pager" aria-label="Pages">
      {token && <button onClick={() => turn("")}>First page</button>}
      {previous && <button onClick={() => turn(previous)}>Previous</button>}
      {next && <button onClick={forward}>{short ? "Search further" : "Next"}</button>}
    </nav>
  );
}

/** One page of a list, kept fresh. Its place is in the address bar, so a page has only one. */
export function List<T>({ load, empty, every, unfiltered, ...table }: ListProps<T>) {
  const params = useParams();
  const filtered = useIsFiltered() && !unfiltered;
  const token = params.page ?? "";
  const query = useQuery(params, (call) => gather((p) => load(p, call), PAGE_SIZE, token), every);

  const nothing = (next: string) => {
    if (next) {
      return (
        <Empty title="Nothing so far">
          <p>A search looks through a stretch at a time, and there is more to look through.</p>
        </Empty>
      );
    }
    if (token) return <Empty title="There are no more" />;
    if (!filtered) return empty;
    return (
      <Empty title="Nothing matches">
        <p>Names must match in full. Try fewer filters.</p>
      </Empty>
    );
  };
  return (
    <div class="list">
      <Loaded query={query}>
        {({ rows, next }) => (
          <>
            {rows.length > 0 ? <Table {...table} rows={rows} /> : nothing(next)}
            <Pager token={token} next={next} short={rows.length === 0} />
          </>
        )}
      </Loaded>
    </div>
  );
}
