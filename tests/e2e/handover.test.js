// A fan-out or a report leases to a sender that waits, in its own transaction.

import assert from "node:assert/strict";

import { test, until } from "../harness/index.js";
import { holdEndpointLock, refuseStep, watchLeasing } from "../harness/storage/index.js";
import { alone, pluck } from "./support.js";

// A sender is not waiting at every moment, so these try until one is.
test("a fan-out leases what it has made ready", async (t) => {
  const site = await alone(t);
  const leases = await watchLeasing(site);
  const hook = await site.hook(200);
  let emitted = 0;
  await until(async () => {
    await site.emit();
    await hook.settled(++emitted);
    return (await leases()).includes("fan-out");
  });
  assert.equal(hook.requests.length, emitted);
});

test("a report leases the next of an endpoint whose window was full", async (t) => {
  const site = await alone(t);
  const leases = await watchLeasing(site);
  const hook = await site.hook(200, { policy: { max_in_flight: 1 } });
  let emitted = 0;
  await until(async () => {
    await site.emitMany(10);
    await hook.settled((emitted += 10));
    return (await leases()).includes("report");
  });
  assert.equal(hook.requests.length, emitted);
});

test("a lease that the database refuses fails neither a fan-out nor a report", async (t) => {
  const site = await alone(t, { settings: { event_max_attempts: 1 } });
  const hook = await site.hook(200, { policy: { max_in_flight: 1 } });
  const cure = await refuseStep(site, "leasing", hook, [2]);
  const ids = await site.emitMany(2);
  await hook.settled(1);
  ids.push(await site.emit());
  await hook.written(3);
  for (const id of ids) assert.equal((await site.api.getEvent({ id })).state, "RELAYED");

  await cure();
  assert.deepEqual(pluck(await hook.settled(3), "state"), Array(3).fill("DELIVERED"));
  assert.equal(hook.requests.length, 3);
});

test("a fan-out heeds a hold that came while it waited for the endpoint's lock", async (t) => {
  const site = await alone(t);
  const hook = await site.hook(200, { tenant: "held" });
  await site.emit({ tenant: "held" });
  await hook.settled(1);

  const session = await holdEndpointLock(site, hook);
  await site.emit({ tenant: "held" });
  await site.db.heldUpBy(session);
  await site.api.createHold({ scope: "TENANT", tenant: "held" });
  await session.query("COMMIT");
  await hook.written(2);
  await site.roundTrip();
  assert.equal(hook.requests.length, 1);
});
