import type { InstallationStatus_Source as Source } from "@api/upkeep";

import { count, roughly } from "../lib/format";
import { UNKNOWN } from "../views/looks";
import { Loaded } from "../ui/loaded";
import { Badge, Card, Empty, Heading, type Look, Time } from "../ui/parts";
import { Table } from "../ui/table";
import { LATE_SECONDS, useStatus } from "./status";

// A source's rows are counted no further.
const MOST_COUNTED = 100_000;

function sourceLook({ error, missing, oldestAgeSeconds }: Source): Look {
  if (error) return { label: "Failing", tone: "bad" };
  if (missing) return { label: "Missing", tone: "bad" };
  if (oldestAgeSeconds >= LATE_SECONDS) return { label: "Behind", tone: "warn" };
  return { label: "Working", tone: "good" };
}

function SourceTable({ withErrors = false }: { withErrors?: boolean }) {
  const { data, error } = useStatus();
  const sources = data?.sources ?? [];
  return (
    <Table
      rows={sources}
      id={(row) => row.name}
      columns={[
        { label: "Name", cell: (row) => row.name },
        { label: "State", cell: (row) => <Badge {...(error ? UNKNOWN : sourceLook(row))} /> },
        { label: "Environment", cell: (row) => row.environment || "Any" },
        withErrors && { label: "Last error", cell: (row) => row.error, class: "prose" },
        {
          label: "Backlog",
          cell: ({ backlog }) => count(backlog) + (backlog >= MOST_COUNTED ? "+" : ""),
          class: "end",
        },
        {
          label: "Oldest",
          cell: (row) => row.backlog > 0 && roughly(Number(row.oldestAgeSeconds)),
          class: "end",
        },
        {
          label: "Last drained",
          cell: (row) => (row.lastDrainedAt ? <Time at={row.lastDrainedAt} /> : "Never"),
          class: "end",
        },
      ]}
    />
  );
}

export function SourcesCard() {
  if (!useStatus().data?.sources.length) return null;
  return (
    <Card title="Sources">
      <SourceTable />
    </Card>
  );
}

export function SourcesPage() {
  return (
    <>
      <Heading title="Sources" about="Other databases whose outbox tables the relays drain." />
      <div class="card">
        <div class="list">
          <Loaded query={useStatus()}>
            {({ sources }) =>
              sources.length > 0 ? (
                <SourceTable withErrors={sources.some((source) => source.error)} />
              ) : (
                <Empty title="No sources">
                  <p>
                    List them in the file that the relay's setting <code>sources</code> names.
                  </p>
                </Empty>
              )
            }
          </Loaded>
        </div>
      </div>
    </>
  );
}
