import { once } from "node:events";

import { freePort } from "./ports.js";

/**
 * Listens on a loopback port until the scope ends, and then drops every connection.
 *
 * @param {import("./scope.js").Scope} scope
 * @param {import("node:net").Server} server
 * @param {number} [port]
 * @returns {Promise<{port: number, sockets: Set<import("node:net").Socket>}>}
 */
export async function listen(scope, server, port) {
  port ||= await freePort();
  const sockets = new Set();
  server.on("connection", (socket) => {
    sockets.add(socket);
    socket.on("close", () => sockets.delete(socket));
  });
  await once(server.listen({ host: "127.0.0.1", port, backlog: 4096 }), "listening");
  scope.after(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return { port, sockets };
}

/**
 * @param {string} url
 * @param {Partial<URL>} parts
 * @returns {string} `url` with those parts replaced.
 */
export function urlWith(url, parts) {
  return Object.assign(new URL(url), parts).href;
}
