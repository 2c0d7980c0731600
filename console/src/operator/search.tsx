import { Redirect } from "wouter-preact";

import { useParams } from "../lib/params";
import { useQuery } from "../lib/query";
import { ownKey } from "../lib/session";
import { Store, useStore } from "../lib/store";
import { PeriodFilter, TextFilter } from "../ui/filters";
import { Loaded } from "../ui/loaded";
import { Card, Empty, Heading } from "../ui/parts";
import { Table } from "../ui/table";
import { EventSearch } from "./search-events";
import { findNamed, pageOfId } from "./search-names";

const searches = new Store(0);

/** Searches afresh, even for the same text. */
export function refreshSearch(): void {
  searches.set(searches.value + 1);
}

function Names({ text }: { text: string }) {
  const query = useQuery(text, (call) => findNamed(text, call), Infinity);
  if (!query.error && !query.data?.length) return null;
  return (
    <Card title="Names">
      <Loaded query={query}>
        {(rows) => (
          <Table
            rows={rows}
            id={(row) => row.href}
            href={(row) => row.href}
            columns={[
              { label: "Name", cell: (row) => row.name },
              { label: "What it is", cell: (row) => row.what },
            ]}
          />
        )}
      </Loaded>
    </Card>
  );
}

function Results({ text }: { text: string }) {
  const params = useParams();
  const query = useQuery(text, (call) => pageOfId(text, call), Infinity);
  if (query.data) return <Redirect to={query.data} replace />;
  return (
    <Loaded query={query}>
      {() => (
        <>
          <Names text={text} />
          <Card title="Events">
            <div class="filters" role="search">
              <TextFilter name="type" label="Type" hint="Type, or invoice.*" />
              {!ownKey().tenant && <TextFilter name="tenant" label="Tenant" />}
              <PeriodFilter />
            </div>
            <EventSearch key={JSON.stringify(params)} filters={params} />
          </Card>
        </>
      )}
    </Loaded>
  );
}

export function SearchPage() {
  const { q } = useParams();
  const round = useStore(searches);
  return (
    <>
      <Heading title={q ? `Search for “${q}”` : "Search"} />
      {q ? (
        <Results key={round} text={q} />
      ) : (
        <Empty title="Type an id, a key, a tenant or a piece of a payload in the search box" />
      )}
    </>
  );
}
