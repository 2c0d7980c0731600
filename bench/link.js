import { fileURLToPath } from "node:url";

import { Process } from "../tests/harness/index.js";
import { urlWith } from "../tests/harness/sockets.js";

const DELAY_LINK = fileURLToPath(new URL("../build/bench/delay-link", import.meta.url));

/**
 * Starts a proxy that adds a delay to each round trip with a server on loopback.
 *
 * @param {import("./rig.js").Scope} scope
 * @param {string} url The server's.
 * @param {number} microseconds
 * @returns {Promise<{url: string, pid: number}>}
 */
export async function startLink(scope, url, microseconds) {
  const link = new Process(DELAY_LINK, [new URL(url).port, String(microseconds)]);
  scope.after(() => link.kill());
  scope.onFailure(() => link.tail());
  const [, port] = await link.logged(/^port (\d+)\n/);
  return { url: urlWith(url, { port }), pid: link.pid };
}
