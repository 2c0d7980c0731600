// The words and colours for states.

import { type Attempt, Delivery_State } from "@api/delivery";
import { type Endpoint, Endpoint_Status } from "@api/endpoint";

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
  if (health?.consecutiveFailures) return { label: "Failing", tone: "warn" };
  if (health?.lastSuccessAt) return { label: "Healthy", tone: "good" };
  return { label: "No success yet", tone: "plain" };
}

/** Undefined for an active endpoint, which needs no remark. */
export function statusLook({ status }: Endpoint): Look | undefined {
  if (status === Endpoint_Status.PAUSED) return { label: "Paused", tone: "warn" };
  if (status === Endpoint_Status.DISABLED) return { label: "Disabled", tone: "plain" };
  return undefined;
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
