// The words and colours for states.

import { type Attempt, Blocker_Cause, Delivery_State } from "@api/delivery";
import { type Endpoint, Endpoint_Status } from "@api/endpoint";
import { timestampMs } from "@bufbuild/protobuf/wkt";

import type { Look } from "../ui/parts";

export const UNKNOWN: Look = { label: "Unknown", tone: "plain" };

export const DELIVERY_STATES = new Map<Delivery_State, Look>([
  [Delivery_State.PENDING, { label: "Pending", tone: "busy" }],
  [Delivery_State.FAILED, { label: "Failed", tone: "warn" }],
  [Delivery_State.DELIVERED, { label: "Delivered", tone: "good" }],
  [Delivery_State.EXHAUSTED, { label: "Exhausted", tone: "bad" }],
]);

export function healthLook({ health }: Endpoint): Look {
  if (health?.gone) return { label: "Gone", tone: "bad" };
  if (health?.circuitOpenedAt) return { label: "Breaker open", tone: "bad" };
  // The count leaves out answers such as 429, but they begin a run of failures all the same.
  if (health?.consecutiveFailures || health?.failingSince)
    return { label: "Failing", tone: "warn" };
  if (health?.blocker?.cause === Blocker_Cause.RESTING) return { label: "Resting", tone: "warn" };
  if (health?.lastSuccessAt) return { label: "Healthy", tone: "good" };
  return { label: "No success yet", tone: "plain" };
}

/** Undefined for an active endpoint, which needs no remark. */
export function statusLook({ status, health }: Endpoint): Look | undefined {
  if (status === Endpoint_Status.PAUSED) return { label: "Paused", tone: "warn" };
  if (status === Endpoint_Status.DISABLED) return { label: "Disabled", tone: "plain" };
  if (health?.blocker?.cause === Blocker_Cause.HELD) return { label: "On hold", tone: "warn" };
  return undefined;
}

/** Undefined unless its client certificate is near its end, or past it. */
export function certificateLook({ health }: Endpoint): Look | undefined {
  if (!health?.certificateExpiring || !health.certificateExpiresAt) return undefined;
  const ended = timestampMs(health.certificateExpiresAt) < Date.now();
  if (ended) return { label: "Certificate expired", tone: "bad" };
  return { label: "Certificate expiring", tone: "warn" };
}

export function attemptLook({ statusCode, error, refused }: Attempt): Look {
  const tone = error ? "bad" : "good";
  if (statusCode) return { label: `HTTP ${statusCode}`, tone };
  if (refused) return { label: "Address refused", tone };
  return { label: error ? "No response" : "Acknowledged", tone };
}

/** Whether its health keeps deliveries from going out. */
export function isBlocked({ health }: Endpoint): boolean {
  return !!health && (health.gone || !!health.circuitOpenedAt);
}
