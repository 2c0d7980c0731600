// A rollback with schemas, searches, transformations' results and a read-only link in use.

import assert from "node:assert/strict";

import { ROLES, startReceiver, test, until } from "../../harness/index.js";
import { Installation } from "../support/installation.js";
import { CURRENT_BIN, releasedBuild } from "../support/releases.js";

const { release, bin: RELEASED_BIN } = releasedBuild();

const tenant = "acme";
const TYPE = {
  name: "order.placed",
  schema: '{"required": ["order"]}',
  schemaMode: "ENFORCE",
  search: ["/order"],
};
const transformation = `function handler(webhook) {
  return { ...webhook, cancel: webhook.payload.order === 2 };
}`;

async function roll(postern, bin) {
  for (const role of ROLES) await postern.replace(bin, role);
}

test(`${release.name}: it checks no schema and indexes nothing, but keeps both settings`, async (t) => {
  const postern = await Installation.create(t, CURRENT_BIN);
  await postern.start(CURRENT_BIN);
  await postern.call("CatalogService/SetType", { type: TYPE });
  const receiver = await startReceiver(t);
  await postern.createEndpoint({ tenant, url: receiver.url });
  const emit = (payload) => postern.emit(TYPE.name, JSON.stringify(payload), { tenant });
  const refused = (id) =>
    until(
      async () => (await postern.call("HistoryService/GetEvent", { id })).state === "DEAD_LETTERED",
    );
  const indexed = await emit({ order: 1 });
  await receiver.received(1);
  const misfit = await emit({});
  await refused(misfit);
  const { afterRollback } = await postern.call("UpkeepService/GetStatus");
  assert.match(`${afterRollback}`, /schema/);

  await roll(postern, RELEASED_BIN);
  await postern.cli(RELEASED_BIN, ["types", "set", TYPE.name, "--description", "Edited"]);
  await postern.cli(RELEASED_BIN, ["dead-letters", "requeue", misfit]);
  await emit({ order: 1 });
  await until(() => new Set(receiver.requests.map(({ json }) => json.event_id)).size === 3);

  await roll(postern, CURRENT_BIN);
  const [{ name, schema, schemaMode, search }] = (await postern.call("CatalogService/ListTypes"))
    .types;
  assert.deepEqual({ name, schema, schemaMode, search }, TYPE);
  const { events } = await postern.call("HistoryService/ListEvents", { value: "1" });
  assert.deepEqual(
    events.map(({ id }) => id),
    [indexed],
  );
  await refused(await emit({}));
});

test(`${release.name}: it reads and purges what was transformed, and keeps a link read-only`, async (t) => {
  const postern = await Installation.create(t, CURRENT_BIN);
  await postern.start(CURRENT_BIN);
  await postern.call("CatalogService/SetType", { type: TYPE });
  const { url } = await startReceiver(t);
  const { id } = await postern.createEndpoint({ tenant, url, transformation });
  for (const order of [1, 2]) await postern.emit(TYPE.name, JSON.stringify({ order }), { tenant });
  await until(
    async () => (await postern.deliveries({ states: ["DELIVERED", "EXHAUSTED"] })).length === 2,
  );
  const { token } = await postern.call("KeyService/CreatePortalLink", { tenant, read_only: true });

  await roll(postern, RELEASED_BIN);
  const states = (await postern.deliveries()).map(({ state }) => state);
  assert.deepEqual(states.sort(), ["DELIVERED", "EXHAUSTED"]);
  assert.equal((await postern.ask("EndpointService/GetEndpoint", { id }, token)).status, 200);
  assert.equal((await postern.ask("EndpointService/PauseEndpoint", { id }, token)).status, 403);
  await postern.cli(RELEASED_BIN, ["tenants", "purge", tenant, "--confirm", tenant]);

  await postern.replace(CURRENT_BIN, "admin");
  assert.deepEqual(await postern.deliveries(), []);
  assert.equal((await postern.call("HistoryService/ListEvents", { value: "1" })).events, undefined);
});
