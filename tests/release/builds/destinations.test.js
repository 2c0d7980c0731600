// A rollback with every kind of destination, and every option that changes a request, in use.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import net from "node:net";

import { createAuthority, ROLES, startReceiver, test, until } from "../../harness/index.js";
import { Installation } from "../support/installation.js";
import { CURRENT_BIN, releasedBuild } from "../support/releases.js";

const { release, bin: RELEASED_BIN } = releasedBuild();

const tenant = "acme";
const aws = { region: "eu-west-1", access_key_id: "id", secret_access_key: "secret" };
const login = { username: "user", password: "password" };
const transformation = "function handler(webhook) { return { ...webhook, payload: 'made' }; }";

// Each of these gives an endpoint's fields, and says whether a sender has come to its destination.

async function overHttp(t, fields, isRight, options) {
  const { url, requests } = await startReceiver(t, 200, options);
  const reached = () => {
    assert.ok(requests.every(isRight), `a wrong request for ${Object.keys(fields)}`);
    return requests.length > 0;
  };
  return { fields: { tenant, url, ...fields }, reached };
}

// It hangs up at once. That a sender connects is enough here.
async function overTcp(t, scheme, path, fields) {
  let connected = false;
  const server = net.createServer((socket) => {
    connected = true;
    socket.destroy();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());
  const url = `${scheme}://127.0.0.1:${server.address().port}${path}`;
  return { fields: { url, ...fields }, reached: () => connected };
}

// By the words with which `postern status` lists each.
async function startDestinations(t) {
  const authority = await createAuthority(t);
  const tls = { ca_certificates: readFileSync(authority.bundle, "utf8") };
  const token = { status: 200, body: '{"access_token": "t", "token_type": "Bearer"}' };
  const { url: token_url } = await startReceiver(t, token);
  const oauth2 = { token_url, client_id: "id", client_secret: "secret" };
  const topic_arn = "arn:aws:sns:eu-west-1:1:topic";
  const signed = ({ headers }) => headers.authorization?.startsWith("AWS4");
  return {
    OAuth2: await overHttp(t, { oauth2 }, ({ headers }) => headers.authorization === "Bearer t"),
    TLS: await overHttp(t, { tls }, () => true, { tls: await authority.issue() }),
    CloudEvents: await overHttp(t, { cloudevents: "STRUCTURED" }, ({ json }) => json.specversion),
    transformation: await overHttp(t, { transformation }, ({ text }) => text === '"made"'),
    SQS: await overHttp(t, { kind: "SQS", aws }, signed),
    SNS: await overHttp(t, { kind: "SNS", aws: { ...aws, topic_arn } }, signed),
    EventBridge: await overHttp(t, { kind: "EVENTBRIDGE", aws }, signed),
    S3: await overHttp(t, { kind: "S3", aws }, signed),
    Kafka: await overTcp(t, "kafka", "/topic", { kind: "KAFKA", tenant }),
    RabbitMQ: await overTcp(t, "amqp", "/", { kind: "RABBITMQ", tenant, login }),
    email: await overTcp(t, "smtp", "", { kind: "EMAIL", types: [], mail_from: "a@b.invalid" }),
  };
}

test(`${release.name}: it sends to no new destination, and each is served after the next upgrade`, async (t) => {
  const postern = await Installation.create(t, CURRENT_BIN);
  await postern.start(CURRENT_BIN, ["dispatcher", "relay", "sweeper", "admin"]);
  const named = await startDestinations(t);
  const destinations = Object.values(named);
  const policy = { max_attempts: 200 };
  for (const it of destinations) {
    it.id = (await postern.createEndpoint({ ...it.fields, policy })).id;
    await postern.call("RecoveryService/SendTestEvent", { endpoint_id: it.id });
  }
  const plain = await startReceiver(t);
  await postern.createEndpoint({ tenant, url: plain.url });
  const roundTrip = async () => {
    const id = await postern.emit("a", "{}", { tenant });
    await until(() => plain.requests.some(({ json }) => json.event_id === id));
  };
  const assertUntried = async () => {
    for (const [name, { id, reached }] of Object.entries(named)) {
      const deliveries = await postern.deliveries({ endpoint_id: id });
      assert.ok(deliveries.length > 0 && deliveries.every((it) => !it.attemptCount), name);
      assert.ok(!reached(), name);
    }
  };
  const exported = async () =>
    (await postern.call("TransferService/ExportEndpoints")).endpoints.map((it) => ({
      ...it,
      health: undefined,
      etag: undefined,
      updatedAt: undefined,
    }));
  const before = await exported();
  const { afterRollback } = await postern.call("UpkeepService/GetStatus");
  for (const name of Object.keys(named)) assert.match(afterRollback.join(), RegExp(name));

  // The others' deliveries are older than the plain one, and ready throughout.
  await postern.start(RELEASED_BIN, ["sender"]);
  for (let i = 0; i < 3; i++) await roundTrip();
  await assertUntried();

  for (const role of ROLES) await postern.replace(RELEASED_BIN, role);
  await roundTrip();
  const released = (...args) => postern.cli(RELEASED_BIN, args, { check: false });
  assert.equal((await released("endpoints", "list")).code, 0);
  for (const { id } of destinations) {
    const health = () => postern.call("EndpointService/GetEndpointHealth", { id });
    await until(async () => /secrets cannot be opened/.test((await health()).lastError));
    assert.equal((await released("endpoints", "update", id, "--url", plain.url)).code, 1);
  }
  await assertUntried();

  await postern.replace(CURRENT_BIN, "admin");
  for (const { fields } of destinations) {
    await assert.rejects(postern.createEndpoint(fields), /needs every service to be upgraded/);
  }
  for (const role of ROLES) await postern.replace(CURRENT_BIN, role);
  for (const [name, { reached }] of Object.entries(named)) await until(reached, name);
  assert.deepEqual(await exported(), before);
});
