// Answers that no real broker gives. The tests with real ones are in tests/destinations.

import assert from "node:assert/strict";
import { createServer } from "node:net";

import { test, until } from "../harness/index.js";
import { listen } from "../harness/sockets.js";
import { create, ONCE } from "./destination-support.js";
import { alone, Hook } from "./support.js";

const [METHOD, HEADER, BODY] = [1, 2, 3];
const PROTOCOL_HEADER_BYTES = 8;
const FRAME_OVERHEAD = 8;

const bytes = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));
const short = (n) => [(n >> 8) & 0xff, n & 0xff];
const long = (n) => [...short(n >> 16), ...short(n)];
const text = (value) => bytes(long(value.length), value);

function frame(type, channel, ...parts) {
  const payload = bytes(...parts);
  return bytes([type], short(channel), long(payload.length), payload, [0xce]);
}

const method = (channel, group, id, ...fields) =>
  frame(METHOD, channel, short(group), short(id), ...fields);

const START = method(0, 10, 10, [0, 9], long(0), text("PLAIN"), text("en_US"));
const ACK = method(1, 60, 80, long(0), long(1), [0]);

// An AMQP 0-9-1 broker that lets anyone in, and gives `answer` to a publish.
function startBroker(t, answer) {
  // These answer start-ok, connection.open, channel.open, confirm.select and basic.publish.
  const replies = {
    "10,11": method(0, 10, 30, short(1), long(131_072), short(0)),
    "10,40": method(0, 10, 41, [0]),
    "20,10": method(1, 20, 11, long(0)),
    "85,10": method(1, 85, 11),
    "60,40": answer,
  };
  const server = createServer((socket) => {
    let received = bytes();
    let at = PROTOCOL_HEADER_BYTES;
    socket.on("error", () => socket.destroy());
    socket.once("data", () => socket.write(START));
    socket.on("data", (data) => {
      received = bytes(received, data);
      while (at + FRAME_OVERHEAD <= received.length) {
        const end = at + FRAME_OVERHEAD + received.readUInt32BE(at + 3);
        if (end > received.length) return;
        if (received[at] === METHOD) {
          const reply =
            replies[`${received.readUInt16BE(at + 7)},${received.readUInt16BE(at + 9)}`];
          if (reply) socket.write(reply);
        }
        at = end;
      }
    });
  });
  return listen(t, server);
}

test("an AMQP header frame of another class does not crash the sender", async (t) => {
  // The body leaves bytes in memory, which the header's flag would make into a message's id.
  const body = frame(BODY, 1, "A".repeat(2000));
  const header = frame(HEADER, 1, short(10), short(0), long(0), long(0), short(0x80));
  const { port } = await startBroker(t, bytes(body, header, ACK));
  const site = await alone(t, { replicas: { sweeper: 0 } });
  const login = { username: "postern", password: "password" };
  const fields = { kind: "RABBITMQ", url: `amqp://127.0.0.1:${port}/events`, login, ...ONCE };
  const hook = new Hook(site, await create(site, fields));
  await site.emit();

  const [sender] = site.postern.replicas.sender;
  const delivered = async () => (await hook.deliveries())[0]?.state === "DELIVERED";
  await until(async () => !sender.running || (await delivered()), "the delivery");
  assert.ok(sender.running);
});
