import { type Endpoint, Endpoint_Status } from "@api/endpoint";

import { endpoints } from "../lib/api";
import { plural } from "../lib/format";
import { ownKey } from "../lib/session";
import { Action } from "../ui/action";
import { Notice, Time } from "../ui/parts";
import { canManage } from "./endpoint-access";

function HealthNotice({ endpoint }: { endpoint: Endpoint }) {
  const { id, health } = endpoint;
  const reset = canManage(endpoint) && (
    <Action run={() => endpoints.resetEndpointHealth({ id })} done="Sending again.">
      Reset health
    </Action>
  );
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
  return null;
}

/** What keeps an endpoint's deliveries from going out, with the way to end it. */
export function EndpointNotices({ endpoint }: { endpoint: Endpoint }) {
  const { id, status } = endpoint;
  const resume = canManage(endpoint) && (
    <Action run={() => endpoints.resumeEndpoint({ id })} done="Resumed.">
      Resume
    </Action>
  );
  return (
    <>
      {status === Endpoint_Status.PAUSED && (
        <Notice tone="warn" title="The endpoint is paused" action={resume}>
          Deliveries are kept, and go out when it is resumed.
        </Notice>
      )}
      {status === Endpoint_Status.DISABLED && (
        <Notice tone="warn" title="The endpoint is disabled" action={!ownKey().portal && resume}>
          It gets no deliveries of new events, and those already owed are held.
          {ownKey().portal && " Only your provider can enable it again."}
        </Notice>
      )}
      <HealthNotice endpoint={endpoint} />
    </>
  );
}
