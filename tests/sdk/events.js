// The events that every way of emitting is tried with, and what must become of them.

import assert from "node:assert/strict";

import { payloadOf, pluck } from "../e2e/support.js";
import { millis } from "../harness/index.js";
import { NATIVE_PAYLOAD } from "./sdks.js";

export const UUID = "0b1c8a52-7d3e-4f6a-9c21-5e8d7f6a4b30";

/** Its text has what a driver might take for a placeholder, a quote or a number to round. */
export const FULL = {
  type: "order.placed",
  payload: String.raw`{"z": 12345678901234567890.10,  "a": "Zoë's 🦊 %s ? :p1 $1 \\ \""}`,
  tenant: 42,
  idempotency_key: "order-1 ?'",
  ordering_key: "cart 7",
  channels: ["web", "NULL"],
  expires_at: "2100-01-02T03:04:05.678+05:30",
  redact: ["/code", String.raw`/"odd", {name} \ `],
  traceparent: "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01",
};

export const NATIVE = {
  type: "order.packed",
  tenant: { uuid: UUID },
  deliver_at: "2020-01-02T03:04:05.678-08:00",
};

export const BARE = { type: "order.counted", payload: "7" };

export const EVENTS = [FULL, NATIVE, BARE];

/** Checks that `hook` gets EVENTS under these ids, and that the site has no other event. */
export async function assertArrived(site, hook, ids) {
  const requests = await hook.received(ids.length);
  const arrived = ids.map((id) => requests.find(({ json }) => json.event_id === id));
  assert.deepEqual(
    arrived.map((request) => [request.json.type, request.json.tenant, payloadOf(request)]),
    [
      [FULL.type, "42", FULL.payload],
      [NATIVE.type, UUID, NATIVE_PAYLOAD],
      [BARE.type, null, BARE.payload],
    ],
  );

  const [full, native] = await Promise.all(ids.map((id) => site.api.getEvent({ id })));
  for (const field of ["idempotency_key", "ordering_key", "channels", "redact", "traceparent"]) {
    assert.deepEqual(full[field], FULL[field], field);
  }
  assert.equal(millis(full.expires_at), Date.parse(FULL.expires_at));
  assert.equal(millis(native.deliver_at), Date.parse(NATIVE.deliver_at));

  const { events } = await site.api.listEvents();
  assert.deepEqual(pluck(events, "id").sort(), [...ids].sort());
}

/** A driver's transaction that emits these events. */
export const emitting = (events, { environment, commit = true } = {}) => ({
  steps: events.map((event) => ({ emit: { ...event, environment } })),
  commit,
});
