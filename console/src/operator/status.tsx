import { Key_Permission } from "@api/key";
import type { InstallationStatus, InstallationStatus_Source as Source } from "@api/upkeep";
import { createContext } from "preact";
import { useContext } from "preact/hooks";

import { describe } from "../lib/errors";
import { count, roughly } from "../lib/format";
import { type Query, useQuery } from "../lib/query";
import { can } from "../lib/session";
import { Badge, Card, Notice, type Parent, Time } from "../ui/parts";
import { Table } from "../ui/table";
import { upkeep } from "./api";

/** The age at which `postern status` calls it a problem. */
export const LATE_SECONDS = 300;

// A source's rows are counted no further.
const MOST_COUNTED = 100_000;

const Status = createContext<Query<InstallationStatus>>({});

function Watch({ children }: Parent) {
  const query = useQuery("status", (call) => upkeep.getStatus({}, call), 4000);
  return <Status.Provider value={query}>{children}</Status.Provider>;
}

/** Watches the installation, if the key may. */
export function StatusProvider({ children }: Parent) {
  return can(Key_Permission.OPERATE_INSTALLATION) ? <Watch>{children}</Watch> : <>{children}</>;
}

/** The server puts commands between backticks. */
function Problem({ text }: { text: string }) {
  return <p>{text.split("`").map((part, i) => (i % 2 ? <code key={i}>{part}</code> : part))}</p>;
}

/** Heads every page while something is wrong. */
export function Warnings() {
  const { data, error } = useContext(Status);
  if (!data && error) {
    return (
      <Notice tone="bad" title="The services cannot be checked">
        {describe(error)}
      </Notice>
    );
  }
  if (!data?.problems.length) return null;
  const missing = data.services.filter((it) => it.missing).map((it) => it.service);
  const names = new Intl.ListFormat("en-GB").format(missing);
  const stopped = `The ${names} ${missing.length > 1 ? "have" : "has"} stopped working`;
  return (
    <Notice tone="bad" title={missing.length > 0 ? stopped : "Something needs attention"}>
      {data.problems.map((problem) => (
        <Problem key={problem} text={problem} />
      ))}
    </Notice>
  );
}

export function Services() {
  const { data } = useContext(Status);
  if (!can(Key_Permission.OPERATE_INSTALLATION)) {
    return (
      <p class="muted">
        To see whether each service is working, sign in with a key that has{" "}
        <code>OPERATE_INSTALLATION</code>.
      </p>
    );
  }
  return (
    <ul class="services" aria-label="Services">
      {data?.services.map(({ service, missing, lastSeenAt }) => (
        <li key={service} class={missing ? "card bad" : "card good"}>
          <strong>{service}</strong>
          <small>
            {!missing && "Working"}
            {missing && !lastSeenAt && "Never seen"}
            {missing && lastSeenAt && (
              <>
                Last seen <Time at={lastSeenAt} />
              </>
            )}
          </small>
        </li>
      ))}
    </ul>
  );
}

function SourceBadge({ source: { error, missing, oldestAgeSeconds } }: { source: Source }) {
  if (error) return <Badge label="Failing" tone="bad" />;
  if (missing) return <Badge label="Missing" tone="bad" />;
  if (oldestAgeSeconds >= LATE_SECONDS) return <Badge label="Behind" tone="warn" />;
  return <Badge label="Working" tone="good" />;
}

export function Sources() {
  const { data } = useContext(Status);
  if (!data?.sources.length) return null;
  return (
    <Card title="Sources">
      <Table
        rows={data.sources}
        id={(row) => row.name}
        columns={[
          { label: "Name", cell: (row) => row.name },
          { label: "State", cell: (row) => <SourceBadge source={row} /> },
          { label: "Environment", cell: (row) => row.environment || "Any" },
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
    </Card>
  );
}
