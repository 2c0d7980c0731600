import { once } from "node:events";
import net from "node:net";

import { until } from "../harness/index.js";
import { listen } from "../harness/sockets.js";

// A TCP hop in front of a server, which can keep back the server's answers to one message.
class Door {
  #connections = [];
  #withheld = new Set();

  // Answers wait, on any connection that carries `text` from now on. Returns what lets them go.
  withhold(text) {
    const hold = { text, sockets: new Set() };
    this.#withheld.add(hold);
    return () => {
      this.#withheld.delete(hold);
      for (const socket of hold.sockets) socket.resume();
    };
  }

  // Waits for a connection to carry `text`, and gives all that its client has sent.
  carried(text) {
    const find = () => this.#connections.find(({ sent }) => sent.includes(text))?.sent;
    return until(find, `a connection to carry ${text}`);
  }

  admit(near, port) {
    const connection = { sent: Buffer.alloc(0) };
    this.#connections.push(connection);
    let far;
    near.on("error", () => {}).on("close", () => far?.end().resume());
    near.on("data", (chunk) => {
      // A client that only connects would hold up a server that has one thread.
      far ??= net
        .connect({ host: "127.0.0.1", port, noDelay: true })
        .on("data", (answer) => near.write(answer))
        .on("end", () => near.end())
        .on("error", () => near.end());
      const before = connection.sent.length;
      connection.sent = Buffer.concat([connection.sent, chunk]);
      for (const { text, sockets } of this.#withheld) {
        const from = Math.max(0, before - text.length + 1);
        if (connection.sent.includes(text, from)) sockets.add(far.pause());
      }
      far.write(chunk);
    });
  }
}

export async function startDoor(scope, serverPort) {
  const door = new Door();
  const server = net.createServer({ noDelay: true }, (near) => door.admit(near, serverPort));
  door.address = `127.0.0.1:${(await listen(scope, server)).port}`;
  return door;
}

// A server on a loopback address that counts its connections, and drops each at once.
export async function startDeadEnd(scope, host = "127.0.0.1") {
  const deadEnd = { connections: 0 };
  const server = net.createServer((socket) => {
    deadEnd.connections++;
    socket.destroy();
  });
  await once(server.listen(0, host), "listening");
  scope.after(() => server.close());
  deadEnd.address = `${host}:${server.address().port}`;
  return deadEnd;
}
