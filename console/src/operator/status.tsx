import { Key_Permission } from "@api/key";
import type { InstallationStatus, InstallationStatus_Sighting as Sighting } from "@api/upkeep";
import { timestampMs } from "@bufbuild/protobuf/wkt";
import { createContext } from "preact";
import { useContext } from "preact/hooks";

import { describe } from "../lib/errors";
import { type Call, type Query, useQuery } from "../lib/query";
import { can } from "../lib/session";
import { UNKNOWN } from "../views/looks";
import { type Look, Notice, type Parent, Time } from "../ui/parts";
import { upkeep } from "./api";

/** The age at which `postern status` calls it a problem. */
export const LATE_SECONDS = 300;

// A service is missing after this many milliseconds without a heartbeat.
const MISSING_AFTER = 30_000;

const Status = createContext<Query<InstallationStatus>>({});

export function useStatus(): Query<InstallationStatus> {
  return useContext(Status);
}

function Watch({ children }: Parent) {
  // A database that hangs must not leave the services green for long.
  const load = (call: Call) => upkeep.getStatus({}, { ...call, timeoutMs: 10_000 });
  const query = useQuery("status", load, 4000);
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
  const { data, error } = useStatus();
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
  const title = missing.length > 0 ? stopped : "Something needs attention";
  return (
    <Notice tone={error ? "plain" : "bad"} title={error ? "At the last check that worked" : title}>
      {data.problems.map((problem) => (
        <Problem key={problem} text={problem} />
      ))}
    </Notice>
  );
}

/** `status` is undefined if the last check failed. */
function serviceLook({ missing, lastSeenAt }: Sighting, status?: InstallationStatus): Look {
  if (!status) return UNKNOWN;
  if (missing) return { label: "Stopped", tone: "bad" };
  // Just after the database is back, the services have had no chance to be seen.
  const { measuredAt } = status;
  const fresh =
    lastSeenAt && measuredAt && timestampMs(measuredAt) - timestampMs(lastSeenAt) <= MISSING_AFTER;
  return fresh ? { label: "Working", tone: "good" } : UNKNOWN;
}

function Service({ sighting, look }: { sighting: Sighting; look: Look }) {
  const { service, lastSeenAt } = sighting;
  return (
    <li class={`card ${look.tone}`}>
      <strong>{service}</strong>
      <small>
        {look.label}
        {look.tone !== "good" &&
          (lastSeenAt ? (
            <>
              , seen <Time at={lastSeenAt} />
            </>
          ) : (
            ", never seen"
          ))}
      </small>
    </li>
  );
}

export function Services() {
  const { data, error } = useStatus();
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
      {data?.services.map((it) => (
        <Service key={it.service} sighting={it} look={serviceLook(it, error ? undefined : data)} />
      ))}
    </ul>
  );
}
