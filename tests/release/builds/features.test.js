// A rollback with each of the new features in use.

import assert from "node:assert/strict";

import { ROLES, startReceiver, test, until } from "../../harness/index.js";
import { ageHeartbeats } from "../../harness/storage/index.js";
import { Installation } from "../support/installation.js";
import { CURRENT_BIN, releasedBuild } from "../support/releases.js";

const { release, bin: RELEASED_BIN } = releasedBuild();

const STREAM = { kind: "AUDIT_STREAM", all_tenants: true, types: [] };
const FEATURES = [
  { audit_output: { mask_fields: ["actor_label"] } },
  { audit_output: { mask_fields: ["actor_label"], checkpoints: true } },
  { audit_output: { mask_fields: ["actor_label"] }, audit_format: "CEF" },
];

async function roll(postern, bin) {
  for (const role of ROLES) await postern.replace(bin, role);
}

test(`${release.name}: it serves no new feature wrongly, and loses none`, async (t) => {
  const postern = await Installation.create(t, CURRENT_BIN);
  await postern.start(CURRENT_BIN);
  const streams = [];
  for (const fields of [
    ...FEATURES,
    { audit_format: "GELF" },
    { audit_output: { checkpoints: true } },
  ]) {
    const receiver = await startReceiver(t);
    streams.push({
      receiver,
      ...(await postern.createEndpoint({ ...STREAM, url: receiver.url, ...fields })),
    });
  }
  const plain = await startReceiver(t);
  const { id } = await postern.createEndpoint({
    url: plain.url,
    all_tenants: true,
    critical: true,
  });
  const settings = async () =>
    (await postern.call("EndpointService/ListEndpoints")).endpoints.map(
      ({ auditOutput, critical }) => [auditOutput, critical],
    );
  const before = await settings();

  await roll(postern, RELEASED_BIN);
  await postern.db.query("SELECT postern.audit('in.sql', 'user:1')");
  await postern.cli(RELEASED_BIN, [
    "audit",
    "append",
    "by.api",
    "--actor",
    "user:1",
    "--actor-label",
    "Ada",
  ]);
  const event = await postern.emit("a", "{}");
  await until(async () => (await postern.deliveries({ endpoint_id: id }))[0]?.settledAt);
  await postern.cli(RELEASED_BIN, ["endpoints", "update", id, "--url", `${plain.url}?moved`]);
  const has = ({ receiver }, text) => receiver.requests.some((it) => it.text.includes(text));
  for (const stream of streams) {
    const health = () => postern.call("EndpointService/GetEndpointHealth", { id: stream.id });
    await until(async () => /secrets cannot be opened/.test((await health()).lastError));
    assert.ok(!has(stream, "by.api"));
    for (const verb of ["pause", "resume"])
      await postern.cli(RELEASED_BIN, ["endpoints", verb, stream.id]);
  }

  await postern.replace(CURRENT_BIN, "admin");
  const another = { ...STREAM, url: plain.url, audit_format: "ECS" };
  await assert.rejects(postern.createEndpoint(another), /needs every service to be upgraded/);
  await roll(postern, CURRENT_BIN);
  await until(() => streams.every((stream) => has(stream, "by.api") && has(stream, "in.sql")));
  assert.ok(!streams.slice(0, FEATURES.length).some((stream) => has(stream, "Ada")));
  assert.deepEqual(await settings(), before);
  const { verdicts } = await postern.call("HistoryService/ExplainEvent", { id: event });
  assert.equal(verdicts.find(({ endpointId }) => endpointId === id).attemptUrl, plain.url);
  await ageHeartbeats(postern, "31 seconds");
  await postern.createEndpoint(another);
});

test(`${release.name}: it reads a first archive, but calls the chain that is left broken`, async (t) => {
  const postern = await Installation.create(t, CURRENT_BIN);
  await postern.start(CURRENT_BIN, ["admin"]);
  const folder = t.directory();
  await postern.cli(CURRENT_BIN, ["audit", "checkpoint"]);
  await postern.cli(CURRENT_BIN, ["audit", "archive", folder, "--confirm"]);
  const [key] = (await postern.call("AuditChainService/ListAuditChains")).publicKeys;
  await postern.cli(RELEASED_BIN, ["audit", "verify", "--export", folder, "--public-key", key]);
  assert.equal((await postern.cli(RELEASED_BIN, ["audit", "verify"], { check: false })).code, 1);
});
