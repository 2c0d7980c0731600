// A rollback with channels and a tenant's rate limit in use.

import assert from "node:assert/strict";

import { ROLES, startReceiver, test, until } from "../../harness/index.js";
import { Installation } from "../support/installation.js";
import { CURRENT_BIN, releasedBuild } from "../support/releases.js";

const { release, bin: RELEASED_BIN } = releasedBuild();

const tenant = "acme";

test(`${release.name}: it sends nothing across channels, and a backfill makes up the gap`, async (t) => {
  const postern = await Installation.create(t, CURRENT_BIN);
  await postern.start(CURRENT_BIN);
  const [open, red] = [await startReceiver(t), await startReceiver(t)];
  const onRed = { tenant, types: ["a.*"], channels: ["red"] };
  await postern.createEndpoint({ tenant, url: open.url });
  const endpoints = [
    await postern.createEndpoint({ ...onRed, url: red.url }),
    await postern.createEndpoint({ ...onRed, kind: "PULL" }),
  ];
  const registration = await postern.call("TenantService/SetTenant", {
    tenant: { id: tenant, rate_limit: 1000 },
  });
  const emitOn = (channels) => postern.emit("a.b", "{}", { tenant, channels });
  const eventsOf = async ({ id }) =>
    (await postern.deliveries({ endpoint_id: id })).map(({ eventId }) => eventId).sort();
  const backfill = (bin, { id }) =>
    postern.cli(bin, ["endpoints", "backfill", id, "--since", "1h"]);
  const released = (...args) => postern.cli(RELEASED_BIN, args, { check: false });

  await postern.call("EndpointService/PauseEndpoint", { id: endpoints[0].id });
  const owed = await emitOn(["red"]);
  await open.received(1);

  for (const role of ROLES) await postern.replace(RELEASED_BIN, role);
  for (const { id } of endpoints) {
    assert.equal((await released("endpoints", "resume", id)).code, 0);
    assert.equal((await released("endpoints", "update", id, "--types", "*")).code, 1);
  }
  const [missed] = [await emitOn(["red"]), await emitOn(["blue"]), await emitOn([])];
  await open.received(4);
  for (const endpoint of endpoints) {
    await backfill(RELEASED_BIN, endpoint);
    assert.deepEqual(await eventsOf(endpoint), [owed]);
  }

  for (const role of ROLES) await postern.replace(CURRENT_BIN, role);
  assert.deepEqual(await postern.call("TenantService/GetTenant", { id: tenant }), registration);
  for (const endpoint of endpoints) {
    const { types, channels } = await postern.call("EndpointService/GetEndpoint", {
      id: endpoint.id,
    });
    assert.deepEqual({ tenant, types, channels }, onRed);
    await backfill(CURRENT_BIN, endpoint);
    assert.deepEqual(await eventsOf(endpoint), [owed, missed].sort());
  }
  await until(() => new Set(red.requests.map(({ json }) => json.event_id)).size === 2);
});
