import { setTimeout as sleep } from "node:timers/promises";

import { duration, millis } from "../harness/index.js";
import { Random } from "./random.js";
import { digest, ENDPOINTS } from "./receivers.js";

/**
 * What a listener knows of its hold on a delivery. Times are in ms, by the database's clock.
 *
 * @typedef {object} Tenure
 * @property {number} start
 * @property {number} end
 * @property {boolean} [yielded] It asked to fail or release the delivery, and so may have.
 * @property {boolean} [acked] It was told that its ack had counted.
 */

const LISTENERS_OF_EACH_ENDPOINT = 3;
const LEASE_MS = 1000;
const RPC_DEADLINE_MS = 1500;

/** The statuses that say "no verdict". A valid call must meet no other. */
const INCONCLUSIVE = ["UNAVAILABLE", "DEADLINE_EXCEEDED", "CANCELLED", "ABORTED"];

/** What can become of a batch, apart from being handled and acknowledged. */
export const LISTENER_ILLS = ["dying before", "dying after", "erring", "releasing", "extending"];

/** @returns {Promise<any>} The response, unless there was no verdict. */
async function attempt(rpc, request) {
  try {
    return await rpc(request, { deadline: Date.now() + RPC_DEADLINE_MS });
  } catch (error) {
    if (!INCONCLUSIVE.includes(error.status)) throw error;
    await sleep(100);
  }
}

/** One of the host's processes. To Postern, one that dies is one that never speaks of its leases. */
class Listener {
  #api;
  #receivers;
  #endpoint;
  #random;
  #ills;
  #ailing = true;

  /**
   * @param {import("../harness/grpc.js").Client} api
   * @param {import("./receivers.js").Receivers} receivers
   * @param {{id: string, name: string}} endpoint
   * @param {Random} random
   * @param {number} number Each begins with another ill, so that even a slow run has them all.
   */
  constructor(api, receivers, endpoint, random, number) {
    this.#api = api;
    this.#receivers = receivers;
    this.#endpoint = endpoint;
    this.#random = random;
    this.#ills = number;
  }

  /** @param {boolean} well Whether to be spared every ill. */
  async takeTurn(well) {
    const mood = well || !this.#ailing ? "well" : LISTENER_ILLS[this.#ills % LISTENER_ILLS.length];
    const held = await this.#claim(mood);
    if (held.size === 0) return;
    if (this.#ailing) this.#ills++;
    this.#ailing = this.#random.oneIn(5);
    if (mood === "dying before") return;
    if (mood === "erring" || mood === "releasing") {
      for (const { tenure } of held.values()) tenure.yielded = true;
      await this.#ask(mood === "erring" ? "fail" : "release", held, { error: "chaos" });
      return;
    }
    if (mood === "extending") {
      const { kept, lease_ends_at } = await this.#ask("extend", held, {
        lease_length: duration(2 * LEASE_MS),
      });
      for (const { tenure } of kept) tenure.end = millis(lease_ends_at);
    }
    await sleep(this.#random.between(0, 50));
    for (const receipt of held.values()) this.#receivers.accept(receipt);
    if (mood === "dying after") return;
    for (const { tenure } of (await this.#ask("ack", held)).kept) tenure.acked = true;
  }

  /** @returns {Promise<Map<string, import("./receivers.js").Receipt>>} By lease. */
  async #claim(mood) {
    const claimed = await attempt(this.#api.claim, {
      endpoint_id: this.#endpoint.id,
      limit: this.#random.between(1, 20),
      lease_length: duration(LEASE_MS),
      wait: duration(500),
    });
    const note = ({ delivery_id, event_id, sequence, type, tenant, payload }) => {
      const end = millis(claimed.lease_ends_at);
      return this.#receivers.note({
        endpoint: this.#endpoint.name,
        id: delivery_id,
        body: digest(JSON.stringify([type, tenant, sequence, payload])),
        payload: digest(payload),
        eventId: event_id,
        event: JSON.parse(payload).name,
        sequence,
        mood,
        tenure: { start: end - LEASE_MS, end },
      });
    };
    return new Map(claimed?.deliveries.map((delivery) => [delivery.lease, note(delivery)]));
  }

  /** Adds to the response `kept`: the receipts of the leases on which the call took effect. */
  async #ask(method, held, fields) {
    const leases = [...held.keys()];
    const response = (await attempt(this.#api[method], { leases, ...fields })) ?? { lost: leases };
    const kept = leases.filter((lease) => !response.lost.includes(lease));
    return { ...response, kept: kept.map((lease) => held.get(lease)) };
  }
}

/**
 * Creates the pull endpoints among ENDPOINTS.
 *
 * @param {import("./cluster.js").Cluster} cluster
 * @param {import("./receivers.js").Receivers} receivers Keeps the listeners' receipts too.
 * @param {number} seed
 * @returns {Promise<(calm: AbortSignal, end: AbortSignal) => Promise<unknown>>} Runs their
 *   listeners, which fall ill now and then until `calm`, and stop at `end`.
 */
export async function registerListeners({ postern, consumer }, receivers, seed) {
  const listeners = [];
  for (const { name, ...fields } of ENDPOINTS.filter(({ kind }) => kind === "PULL")) {
    const { id } = await postern.endpoint({ url: "" }, fields);
    for (let number = 0; number < LISTENERS_OF_EACH_ENDPOINT; number++) {
      const random = new Random(seed, `listener ${number} of ${name}`);
      listeners.push(new Listener(consumer, receivers, { id, name }, random, listeners.length));
    }
  }
  return (calm, end) =>
    Promise.all(
      listeners.map(async (listener) => {
        while (!end.aborted) await listener.takeTurn(calm.aborted);
      }),
    );
}
