// Words for the tests of transformations.

import { randomUUID } from "node:crypto";

import { duration } from "../harness/index.js";
import { HOUR } from "./support.js";

// A transformation whose statements begin on line 2.
export const code = (statements) =>
  `function handler(webhook) {\n${statements}\nreturn webhook;\n}`;

export const sending = (payload) => code(`webhook.payload = ${payload};`);

// After a failure, a delivery waits until the test asks for it again.
export const WAITING = { retry_delays: [duration(HOUR)], breaker_threshold: 0 };

export const preview = ({ api }, transformation, payload = "{}", fields = {}) =>
  api.previewTransformation({ transformation, type: "test.event", payload, ...fields });

// Emits an event for an endpoint of its own with this code, and gives its failed first attempt.
export async function failureOf(site, transformation, event = {}, fields = {}) {
  const tenant = randomUUID();
  const hook = await site.hook(200, { tenant, transformation, policy: WAITING, ...fields });
  await site.emit({ tenant, ...event });
  const [delivery] = await hook.attempted(1);
  return { hook, delivery, error: delivery.attempts[0].error };
}
