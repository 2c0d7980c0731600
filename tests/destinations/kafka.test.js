import assert from "node:assert/strict";

import kafkajs from "kafkajs";

import { pluck, range, verify } from "../e2e/support.js";
import { startKafka } from "../harness/destinations/kafka.js";
import { newName } from "../harness/destinations/server.js";
import { createAuthority, until } from "../harness/index.js";
import { freePort } from "../harness/ports.js";
import { startDeadEnd, startDoor } from "./door.js";
import { keepsPromises } from "./promises.js";
import {
  against,
  assertUnfit,
  DENIED_BY_SENDER,
  IMPATIENT,
  numberOf,
  ONCE,
  Outlet,
  payloadOfSize,
} from "./support.js";

const MECHANISMS = ["PLAIN", "SCRAM_SHA_256", "SCRAM_SHA_512"];

async function startBroker(scope) {
  const authority = await createAuthority(scope);
  const login = { username: "postern", password: newName() };
  const [behindDoor, lure, sasl, mutual] = await Promise.all(range(4).map(freePort));
  const door = await startDoor(scope, behindDoor);
  const denied = await startDeadEnd(scope, DENIED_BY_SENDER);
  const kafka = await startKafka(scope, {
    security: { identity: await authority.issue("IP:127.0.0.1"), bundle: authority.bundle, login },
    listeners: {
      DOOR: { protocol: "PLAINTEXT", port: behindDoor, advertised: door.address },
      LURE: { protocol: "PLAINTEXT", port: lure, advertised: denied.address },
      SASL: { protocol: "SASL_SSL", port: sasl },
      MUTUAL: { protocol: "SSL", port: mutual },
    },
  });
  return { kafka, authority, login, door, denied, ports: { lure, sasl, mutual } };
}

async function open({ kafka, door }, _, options) {
  const topic = await kafka.createTopic(options);
  return {
    topic,
    door,
    fields: (address = door.address) => ({ kind: "KAFKA", url: `kafka://${address}/${topic}` }),
    read: () => kafka.read(topic),
  };
}

// An endpoint on a listener with TLS, which trusts the broker's authority unless told otherwise.
async function secured(site, broker, listener, { host = "127.0.0.1", ...fields }) {
  const destination = await open(broker);
  return Outlet.create(site, destination, {
    url: `kafkas://${host}:${broker.ports[listener]}/${destination.topic}`,
    tls: { ca_certificates: broker.authority.pem },
    ...fields,
  });
}

// Waits for an attempt to fail for that reason. On a slow machine, earlier ones may just time out.
async function failsWith(outlet, reason) {
  await outlet.site.emit();
  const failed = async () => {
    const [delivery] = await outlet.deliveries();
    assert.notEqual(delivery?.state, "DELIVERED");
    return delivery?.attempts.find(({ error }) => reason.test(error));
  };
  const attempt = await until(failed, `an attempt that fails with ${reason}`);
  await outlet.pause();
  return attempt;
}

// Reads `acks` from the first Produce request among those that a client sent.
function acksIn(requests) {
  let at = 0;
  while (requests.readInt16BE(at + 4) !== 0) at += 4 + requests.readInt32BE(at);
  const afterClientId = at + 14 + requests.readInt16BE(at + 12);
  // Two bytes say that there is no transaction, in the old encoding and in the compact one.
  return requests.readInt16BE(afterClientId + 2);
}

against("Kafka", startBroker, (test) => {
  keepsPromises(test, { name: "Kafka", open });

  test("Kafka: a record waits for all replicas", async (site, broker) => {
    await Outlet.create(site, await open(broker));
    const mark = newName();
    await site.emit({ payload: JSON.stringify({ mark }) });
    assert.equal(acksIn(await broker.door.carried(mark)), -1);
  });

  test("Kafka: the ordering key is the key, and goes in order to Java's partition for it", async (site, broker) => {
    const topic = await open(broker, site, { partitions: 5 });
    const outlet = await Outlet.create(site, topic, { ordered: true });
    const keys = [...range(7).map((n) => `account-${n}`), "café 1"];
    await site.emitMany(40, (n) => ({ ordering_key: keys[n % 8] }));
    await site.emit();
    const records = await outlet.delivered(41);

    const partitioner = kafkajs.Partitioners.DefaultPartitioner();
    const partitionMetadata = range(5).map((partitionId) => ({ partitionId, leader: 1 }));
    for (const [k, key] of keys.entries()) {
      const own = records.filter((record) => record.key === key);
      const partition = partitioner({ partitionMetadata, message: { key } });
      assert.deepEqual(
        own.map(numberOf),
        range(5).map((n) => k + 8 * n),
      );
      assert.deepEqual(pluck(own, "partition"), Array(5).fill(partition));
    }
    assert.equal(records.filter(({ key }) => key === undefined).length, 1);
  });

  test("Kafka: one live broker in the URL is enough", async (site, broker) => {
    const topic = await open(broker);
    const { address } = await startDeadEnd(site.t);
    const outlet = await Outlet.create(
      site,
      topic,
      topic.fields(`${address},${broker.door.address}`),
    );
    await site.emit();
    assert.equal((await outlet.delivered(1)).length, 1);
  });

  test("Kafka: a record over the topic's limit is unfit", async (site, broker) => {
    const outlet = await Outlet.create(site, await open(broker, site, { maxBytes: 4096 }));
    await assertUnfit(outlet, { payload: payloadOfSize(8192) }, /large/i);
  });

  test("Kafka: records that each fit arrive, though together they would not", async (site, broker) => {
    const outlet = await Outlet.create(site, await open(broker, site, { maxBytes: 4096 }));
    await site.emitMany(30, { payload: payloadOfSize(2500) });
    assert.equal((await outlet.delivered(30)).length, 30);
  });

  test("Kafka: the largest payload arrives, if the topic allows it", async (site, broker) => {
    const outlet = await Outlet.create(site, await open(broker, site, { maxBytes: 2 << 20 }));
    await site.emit({ payload: payloadOfSize(1 << 20) });
    const [record] = await outlet.delivered(1);
    assert.equal(JSON.stringify(verify(outlet.secret, record).data).length, 1 << 20);
  });

  test("Kafka: a topic that does not exist is a failure that says so", async (site, broker) => {
    const topic = await open(broker);
    const url = `${topic.fields().url}-not`;
    await failsWith(await Outlet.create(site, topic, { url, ...IMPATIENT }), /unknown topic/i);
  });

  test("Kafka: the guard refuses a broker that the cluster advertises", async (site, broker) => {
    const topic = await open(broker);
    const fields = { ...topic.fields(`127.0.0.1:${broker.ports.lure}`), ...IMPATIENT };
    const outlet = await Outlet.create(site, topic, fields);
    assert.ok((await failsWith(outlet, /denied_cidrs/)).refused);
    assert.equal(broker.denied.connections, 0);
    assert.deepEqual(await outlet.read(), []);
  });

  for (const mechanism of MECHANISMS) {
    test(`Kafka: it logs in by ${mechanism} over TLS`, async (site, broker) => {
      const outlet = await secured(site, broker, "sasl", { login: { ...broker.login, mechanism } });
      await site.emit();
      verify(outlet.secret, (await outlet.delivered(1))[0]);
    });

    test(`Kafka: a test event names a wrong password for ${mechanism}`, async (site, broker) => {
      const login = { ...broker.login, password: newName(), mechanism };
      const { error } = await (await secured(site, broker, "sasl", { login, ...ONCE })).tested();
      assert.match(error, /check login\.username and login\.password$/);
      const logs = pluck(site.postern.services, "log");
      assert.ok(![error, ...logs].some((text) => text.includes(login.password)));
    });
  }

  test("Kafka: a new password takes effect at once", async (site, broker) => {
    const outlet = await secured(site, broker, "sasl", { login: broker.login, ...ONCE });
    await site.emit();
    await outlet.delivered(1);
    await outlet.update({ login: { ...broker.login, password: newName() } });
    await site.emit();
    assert.deepEqual(pluck(await outlet.settled(2), "state"), ["DELIVERED", "EXHAUSTED"]);
  });

  test("Kafka: a client certificate opens a listener that demands one", async (site, broker) => {
    const { cert, key } = await broker.authority.issue("DNS:client.invalid");
    const identity = { client_certificate: String(cert), client_key: String(key) };
    const tls = { ca_certificates: broker.authority.pem, ...identity };
    const outlet = await secured(site, broker, "mutual", { tls });
    await site.emit();
    assert.equal((await outlet.delivered(1)).length, 1);
    await outlet.pause();
    await failsWith(await secured(site, broker, "mutual", IMPATIENT), /certificate|SSL|TLS/i);
  });

  for (const [fault, fields] of [
    ["of an unknown authority", { tls: undefined }],
    ["for another name", { host: "localhost" }],
  ]) {
    test(`Kafka: a certificate ${fault} is refused`, async (site, broker) => {
      const outlet = await secured(site, broker, "sasl", {
        login: broker.login,
        ...fields,
        ...IMPATIENT,
      });
      await failsWith(outlet, /certificate/i);
    });
  }
});
