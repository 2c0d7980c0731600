// The words in which the tests of destinations are written.

import assert from "node:assert/strict";

import { Hook, Site } from "../e2e/support.js";
import { deploy, duration, QUICK, suite, until } from "../harness/index.js";

// The guard is tested on loopback addresses that these settings deny.
export const DENIED = "127.0.0.2";
export const DENIED_BY_SENDER = "127.0.0.3";

const SETTINGS = {
  ...QUICK,
  denied_cidrs: `${DENIED}/32`,
  // A slow machine must not cause a second attempt.
  request_timeout: "40s",
  max_attempts: 10_000,
};

// For an endpoint whose attempts are meant to time out, and then to succeed.
export const IMPATIENT = { policy: { request_timeout: duration(2000), breaker_threshold: 0 } };

export const ONCE = { policy: { max_attempts: 1 } };

async function startPostern(scope) {
  const postern = await deploy(scope, { settings: SETTINGS, replicas: { sender: 0 } });
  await postern.add("sender", { denied_cidrs: `${DENIED_BY_SENDER}/32` }).start();
  return postern;
}

// Tests that share a deployment and a server. Each is given a Site of its own, and the server.
export function against(name, startServer, declare) {
  suite(
    name,
    // Both must have ended before a failure of either closes the scope.
    async (scope) => {
      const started = [startPostern(scope), startServer(scope)];
      await Promise.allSettled(started);
      return Promise.all(started);
    },
    (test) =>
      declare((title, body) =>
        test(title, async (t, [postern, server]) => body(await Site.create(t, postern), server)),
      ),
  );
}

/**
 * A new queue, topic or prefix on a server.
 *
 * @typedef {object} Destination
 * @property {(address?: string) => object} fields An endpoint's, for the server at that host and
 *   port. By default it is reached through `door`.
 * @property {Awaited<ReturnType<import("./door.js").startDoor>>} door
 * @property {() => Promise<import("../harness/destinations/server.js").Message[]>} read All that
 *   it has been given so far.
 */

// An endpoint together with its destination.
export class Outlet extends Hook {
  static async create(site, destination, fields = {}) {
    const all = { ...destination.fields(), ...fields };
    const outlet = new Outlet(site, await site.postern.endpoint(all, all, site.api));
    return Object.assign(outlet, { read: destination.read });
  }

  // Waits until the destination's messages satisfy `condition`.
  holding(condition) {
    return until(async () => {
      const messages = await this.read();
      return condition(messages) && messages;
    }, `messages with ${condition}`);
  }

  // Waits for `count` deliveries to succeed, and gives the destination's messages.
  async delivered(count) {
    const settled = await this.settled(count);
    for (const { state, attempts } of settled) {
      assert.equal(state, "DELIVERED", attempts.at(-1)?.error);
    }
    return this.read();
  }

  // Sends a test event, and gives its first attempt.
  async tested() {
    await this.site.api.sendTestEvent({ endpoint_id: this.id });
    return (await this.attempted(1))[0].attempts[0];
  }
}

export const idOf = ({ headers }) => headers["webhook-id"];

export const numberOf = ({ text }) => JSON.parse(text).data.n;

export const payloadOfSize = (bytes) => JSON.stringify({ fill: "x".repeat(bytes - 11) });

// Makes a `read` of a function that empties the destination.
export function remembering(take) {
  const messages = [];
  return async () => {
    messages.push(...(await take()));
    return [...messages];
  };
}

// The event must be exhausted at once and for that reason, and a later one must still arrive.
export async function assertUnfit(outlet, event, reason) {
  await outlet.site.emit(event);
  const [unfit] = await outlet.attempted(1);
  const [{ error }] = unfit.attempts;
  assert.deepEqual([unfit.exhausted_reason, unfit.attempt_count], ["UNFIT", 1], error);
  assert.match(error, reason);
  assert.equal((await outlet.health()).consecutive_failures, 0);

  await outlet.site.emit();
  const [, next] = await outlet.settled(2);
  assert.equal(next.state, "DELIVERED");
  assert.deepEqual((await outlet.read()).map(idOf), [next.id]);
}
