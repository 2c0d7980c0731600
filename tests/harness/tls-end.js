import net from "node:net";
import { TLSSocket } from "node:tls";

import { createAuthority } from "./certificates.js";
import { listen, urlWith } from "./sockets.js";

const GATHERING_MS = 20;

/**
 * Ends TLS in front of PostgreSQL, as a provider's proxy does. It gathers what the server sends into
 * records of the largest size, where PostgreSQL's own are half that.
 *
 * @param {import("./scope.js").Scope} scope
 * @param {string} url Of a server that the test started.
 * @returns {Promise<string>} The same URL, by way of it.
 */
export async function behindTlsEnd(scope, url) {
  const { key, cert } = await (await createAuthority(scope)).issue();
  const server = net.createServer((socket) => {
    socket.on("error", () => {});
    // A client first asks whether there is TLS.
    socket.once("data", () => {
      socket.write("S");
      const near = new TLSSocket(socket, { isServer: true, key, cert });
      const far = net.connect(Number(new URL(url).port), "127.0.0.1");
      const gathered = [];
      const timer = setTimeout(() => near.write(Buffer.concat(gathered.splice(0))), GATHERING_MS);
      far.on("data", (chunk) => gathered.push(chunk) && timer.refresh());
      for (const end of [near, far]) end.on("error", () => {});
      near.on("close", () => far.destroy()).pipe(far);
    });
  });
  const { port } = await listen(scope, server);
  return urlWith(url, { port: String(port), search: "sslmode=require&channel_binding=disable" });
}
