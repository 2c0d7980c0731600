import assert from "node:assert/strict";

import { deploy, run, startReceiver, test } from "../../harness/index.js";
import { payloadOf, verify } from "../support.js";

const servicesOf = (api) => (names) =>
  names.split(/\s+/).map((name) => `postern.${api}.${name}Service`);
const inV1 = servicesOf("v1");
const inSvix = servicesOf("svix");

const SERVICES = {
  relay: [...inSvix("Message"), ...inV1("Event Nonce Relay")],
  dispatcher: [
    "postern.internal.v1.FanOutService",
    "postern.internal.v1.LeaseService",
    ...inV1("Consumer"),
  ],
  sender: [],
  sweeper: [],
  admin: [
    ...inSvix("Application Endpoint EventType History"),
    ...inV1(`AuditChain Audit Backlog Catalog Control DeadLetter Delivery Endpoint History Key
    Recovery Tenant Transfer Upkeep Usage`),
  ],
};

const grpcurl = async (...args) => (await run("grpcurl", ["-plaintext", ...args])).stdout;

test("grpcurl lists every server's services and checks its health", async (t) => {
  const postern = await deploy(t);
  for (const { role, address } of postern.services) {
    const listed = (await grpcurl(address, "list")).split("\n");
    assert.deepEqual(
      listed.filter((name) => name.startsWith("postern.")),
      SERVICES[role],
    );
    assert.deepEqual(JSON.parse(await grpcurl(address, "grpc.health.v1.Health/Check")), {
      status: "SERVING",
    });
  }
});

test("grpcurl creates an endpoint and emits an event that arrives", async (t) => {
  const postern = await deploy(t);
  const receiver = await startReceiver(t);
  const call = async (role, method, request) => {
    const options = ["-H", `authorization: Bearer ${postern.key}`, "-d", JSON.stringify(request)];
    return JSON.parse(await grpcurl(...options, postern.replicas[role][0].address, method));
  };

  const { secret } = await call("admin", "postern.v1.EndpointService/CreateEndpoint", {
    endpoint: { url: receiver.url, types: ["invoice.*"], tenant: "acme" },
  });
  const payload = '{"total": 1.10}';
  const emitted = await call("relay", "postern.v1.EventService/Emit", {
    type: "invoice.paid",
    payload,
    tenant: "acme",
  });

  const [request] = await receiver.received(1);
  assert.deepEqual(Object.values(emitted), [verify(secret, request).event_id]);
  assert.equal(payloadOf(request), payload);
});
