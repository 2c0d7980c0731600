import { createHash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";

import { Webhook } from "standardwebhooks";

import { HANG, RESET, startReceiver } from "../harness/index.js";
import { Random } from "./random.js";

/**
 * What a receiver wrote down about one request, or a listener about one delivery that it claimed.
 * Each message that a broker holds at the end gets one too.
 *
 * @typedef {object} Receipt
 * @property {string} endpoint The receiver's name.
 * @property {string} id The webhook-id header, or the delivery's id.
 * @property {string} body A digest.
 * @property {string} payload A digest.
 * @property {boolean} [signed] For a request.
 * @property {import("./listeners.js").Tenure} [tenure] For a claim.
 * @property {number} [attempts] For a broker's message: how many Postern recorded of its delivery.
 * @property {string} eventId
 * @property {string} event The name in its payload.
 * @property {number} sequence
 * @property {string} mood The receiver's, when it arrived.
 * @property {number} arrived On a clock that all receivers share and that never gives a tie.
 * @property {number} [accepted] On that clock, when the receiver answered 200 or the listener
 *   had done its work.
 */

/** Without a tenant, an endpoint gets every tenant's events. Nobody wants initech's own. */
export const ENDPOINTS = [
  { name: "everything", types: ["*"] },
  { name: "all-invoices-ordered", types: ["invoice.*"], ordered: true },
  { name: "acme", tenant: "acme", types: ["*"] },
  { name: "acme-ordered", tenant: "acme", types: ["*"], ordered: true },
  { name: "acme-red", tenant: "acme", types: ["*"], channels: ["red"] },
  { name: "globex-paid", tenant: "globex", types: ["invoice.paid"] },
  { name: "globex-ordered", tenant: "globex", types: ["invoice.*", "user.created"], ordered: true },
  { name: "all-users-pulled", kind: "PULL", types: ["user.*"] },
  { name: "globex-pulled-ordered", kind: "PULL", tenant: "globex", types: ["*"], ordered: true },
];

const PUSHED = ENDPOINTS.filter(({ kind }) => kind !== "PULL");

const ILLS = {
  hanging: () => HANG,
  resetting: () => RESET,
  failing: () => 500,
  flaky: (random) => random.pick([200, 200, 200, 500, RESET]),
};

export const ILL_MOODS = Object.keys(ILLS);

/** Some answers take a while, so that every fault finds requests in flight. */
const well = (random) => (random.oneIn(4) ? sleep(random.between(1, 150), 200) : 200);

/** @param {string | Buffer} bytes */
export const digest = (bytes) => createHash("sha256").update(bytes).digest("base64").slice(0, 16);

function isSigned(secret, { text, headers }) {
  // The library's own verify() refuses old timestamps, and a broker is read long afterwards.
  const time = new Date(headers["webhook-timestamp"] * 1000);
  const signature = new Webhook(secret).sign(headers["webhook-id"], time, text);
  return headers["webhook-signature"] === signature;
}

/** One receiver for each of ENDPOINTS that takes requests. */
export class Receivers {
  /** @type {Receipt[]} In order of arrival. */
  receipts = [];
  #moods = new Map();
  #clock = 0;
  #seed;

  /** @param {number} seed */
  constructor(seed) {
    this.#seed = seed;
  }

  /**
   * @param {import("../harness/scope.js").Scope} scope
   * @param {import("../harness/deployment.js").Deployment} postern
   */
  async register(scope, postern) {
    const ids = {};
    for (const { name, ...fields } of PUSHED) {
      const random = new Random(this.#seed, `answers of ${name}`);
      const receiver = await startReceiver(scope);
      const { id, secret } = await postern.endpoint(receiver, fields);
      ids[id] = name;
      receiver.answer = async (request) => {
        // Whole requests would not fit in memory on a long run.
        receiver.requests.length = 0;
        const receipt = this.noteMessage(name, secret, request);
        const answer = await (ILLS[receipt.mood] ?? well)(random);
        if (answer === 200) this.accept(receipt);
        return answer;
      };
    }
    return ids;
  }

  /**
   * Has each receiver fall ill and recover, over and over. All are well when it returns.
   *
   * @param {AbortSignal} signal
   */
  async misbehave(signal) {
    const pause = (ms) => sleep(ms, undefined, { signal }).catch(() => {});
    const live = async ({ name }) => {
      const random = new Random(this.#seed, `moods of ${name}`);
      for (const mood of random.deal(ILL_MOODS)) {
        await pause(random.between(1000, 9000));
        if (signal.aborted) return;
        this.#moods.set(name, mood);
        const earlier = this.receipts.length;
        await pause(random.between(300, 2000));
        // On a slow machine no request may have come by now.
        const met = () => this.receipts.slice(earlier).some(({ endpoint }) => endpoint === name);
        while (!met() && !signal.aborted) await pause(100);
        this.#moods.delete(name);
      }
    };
    await Promise.all(PUSHED.map(live));
  }

  /**
   * @param {Omit<Receipt, "arrived">} facts
   * @returns {Receipt}
   */
  note(facts) {
    const receipt = { ...facts, arrived: ++this.#clock };
    this.receipts.push(receipt);
    return receipt;
  }

  /** @param {Receipt} receipt */
  accept(receipt) {
    receipt.accepted = ++this.#clock;
  }

  /**
   * @param {string} endpoint
   * @param {string} secret
   * @param {import("../harness/destinations/server.js").Message & {body?: Buffer}} request
   * @returns {Receipt}
   */
  noteMessage(endpoint, secret, request) {
    const { text } = request;
    const json = JSON.parse(text);
    return this.note({
      endpoint,
      id: request.headers["webhook-id"],
      body: digest(request.body ?? text),
      payload: digest(text.slice(text.indexOf(',"data":') + 8, -1)),
      signed: isSigned(secret, request),
      eventId: json.event_id,
      event: json.data.name,
      sequence: json.sequence,
      mood: this.#moods.get(endpoint) ?? "well",
    });
  }
}
