// What keeps an endpoint's deliveries from going out, until when, and what lifts it.

import { type Blocker, Blocker_Cause as Cause } from "@api/delivery";
import { type Endpoint, Endpoint_Status } from "@api/endpoint";
import { timestampMs } from "@bufbuild/protobuf/wkt";
import { type ComponentType, createContext } from "preact";
import { useContext } from "preact/hooks";

import { endpoints } from "../lib/api";
import { plural, roughly } from "../lib/format";
import { ownKey } from "../lib/session";
import { Action } from "../ui/action";
import { Notice, Time } from "../ui/parts";
import { canManage } from "./endpoint-access";

interface Props {
  endpoint: Endpoint;
}

const REASONS = new Map([
  [Cause.DELETED, "the endpoint is deleted"],
  [Cause.PAUSED, "the endpoint is paused or disabled"],
  [Cause.HELD, "sending is on hold"],
  [Cause.GONE, "the receiver answered 410 Gone"],
  [Cause.BREAKER_OPEN, "the breaker is open"],
  [Cause.RESTING, "the receiver asked for a wait"],
  [Cause.RATE_LIMITED, "the rate limit is used up"],
]);

/** Such as "the breaker is open, for another 3 min". */
export function blockerText({ cause, until }: Blocker): string {
  const reason = REASONS.get(cause) ?? "the endpoint cannot be sent to now";
  const left = until ? (timestampMs(until) - Date.now()) / 1000 : 0;
  return left >= 1 ? `${reason}, for another ${roughly(left)}` : reason;
}

/** What to say once something has been queued: `done`, unless it has to wait. */
export function queued({ blocker }: { blocker?: Blocker }, done: string): string {
  return blocker ? `Queued, but not sent: ${blockerText(blocker)}.` : done;
}

/** What to say once one blocker has been lifted, since there may be another. */
export function lifted(done: string, blocker?: Blocker): string {
  return blocker ? `${done} Nothing is sent yet: ${blockerText(blocker)}.` : done;
}

/** The console gives the button that releases a hold. A portal has none. */
export const HoldRelease = createContext<ComponentType<Props>>(() => null);

function Resume({ endpoint }: Props) {
  if (!canManage(endpoint)) return null;
  return (
    <Action
      run={() => endpoints.resumeEndpoint({ id: endpoint.id })}
      done={({ health }) => lifted("Resumed.", health?.blocker)}
    >
      Resume
    </Action>
  );
}

function ResetHealth({ endpoint }: Props) {
  if (!canManage(endpoint)) return null;
  return (
    <Action
      run={() => endpoints.resetEndpointHealth({ id: endpoint.id })}
      done={({ blocker }) => lifted("Its health was reset.", blocker)}
    >
      Reset health
    </Action>
  );
}

function StatusNotice({ endpoint }: Props) {
  const resume = <Resume endpoint={endpoint} />;
  if (endpoint.status === Endpoint_Status.PAUSED) {
    return (
      <Notice tone="warn" title="The endpoint is paused" action={resume}>
        Deliveries are kept, and go out when it is resumed.
      </Notice>
    );
  }
  if (endpoint.status !== Endpoint_Status.DISABLED) return null;
  return (
    <Notice tone="warn" title="The endpoint is disabled" action={!ownKey().portal && resume}>
      It gets no deliveries of new events, and those already owed are held.
      {ownKey().portal && " Only your provider can enable it again."}
    </Notice>
  );
}

function HoldNotice({ endpoint }: Props) {
  const Release = useContext(HoldRelease);
  if (endpoint.health?.blocker?.cause !== Cause.HELD) return null;
  return (
    <Notice tone="warn" title="Sending is on hold" action={<Release endpoint={endpoint} />}>
      Deliveries are kept, and go out when {ownKey().portal ? "your provider" : "an operator"}{" "}
      releases the hold.
    </Notice>
  );
}

function HealthNotice({ endpoint }: Props) {
  const { health } = endpoint;
  const reset = <ResetHealth endpoint={endpoint} />;
  if (health?.gone) {
    return (
      <Notice tone="bad" title="The receiver answered 410 Gone" action={reset}>
        Deliveries are held until the endpoint's health is reset.
      </Notice>
    );
  }
  if (health?.circuitOpenedAt) {
    return (
      <Notice tone="bad" title="The breaker is open" action={reset}>
        After {plural(health.consecutiveFailures, "failure")} in a row, deliveries are held until a
        probe succeeds. The next probe is due <Time at={health.circuitClosesAt} />. If the receiver
        is mended, reset its health to send now.
      </Notice>
    );
  }
  if (health?.blocker?.cause === Cause.RESTING) {
    return (
      <Notice tone="warn" title="The receiver asked for a wait" action={reset}>
        It was overloaded, so sending goes on <Time at={health.blocker.until} />. If it is ready,
        reset its health to send now.
      </Notice>
    );
  }
  if (health?.blocker?.cause !== Cause.RATE_LIMITED) return null;
  return (
    <Notice tone="plain" title="The rate limit is used up">
      The next delivery can go <Time at={health.blocker.until} />.
    </Notice>
  );
}

/** A notice for each thing that blocks the endpoint. */
export function Blockers({ endpoint }: Props) {
  return (
    <>
      <StatusNotice endpoint={endpoint} />
      <HoldNotice endpoint={endpoint} />
      <HealthNotice endpoint={endpoint} />
    </>
  );
}
