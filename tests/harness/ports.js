// While a server restarts, the kernel may give its port to anyone who asks for port 0 or connects. So
// servers get ports below the kernel's range, and each test process has blocks of its own.

import { randomInt } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:net";

const FIRST = 12_000;
const BLOCK = 100;
const BLOCKS = 200;

/** @type {number[]} */
const unused = [];

/**
 * @param {number} port
 * @returns {Promise<import("node:net").Server | undefined>} Nothing if it is taken.
 */
async function occupy(port) {
  const server = createServer().listen(port, "127.0.0.1").unref();
  return once(server, "listening").then(
    () => server,
    () => undefined,
  );
}

/** A block is this process's for as long as it listens on the block's first port. */
async function claimBlock() {
  const start = randomInt(BLOCKS);
  for (let i = 0; i < BLOCKS; i++) {
    const base = FIRST + ((start + i) % BLOCKS) * BLOCK;
    if (!(await occupy(base))) continue;
    for (let port = base + 1; port < base + BLOCK; port++) unused.push(port);
    return;
  }
  throw new Error("every block of ports is taken");
}

/** @returns {Promise<number>} A loopback port that no other test will be given. */
export async function freePort() {
  for (;;) {
    while (unused.length === 0) await claimBlock();
    const port = /** @type {number} */ (unused.shift());
    const probe = await occupy(port);
    if (!probe) continue;
    await once(probe.close(), "close");
    return port;
  }
}
