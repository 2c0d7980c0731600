// Keeps events flowing through an installation while its services are replaced, and judges the
// result from the receiver's own records.

import { startReceiver, until } from "../../harness/index.js";
import { failingSchemes } from "./signatures.js";

const EVENTS_IN_A_ROUND = 10;

export class Traffic {
  /** @type {{path: string, secret: string, events: string[]}[]} What each endpoint must get. */
  #endpoints = [];
  #postern;
  #failed = new Set();

  /** The receiver fails each delivery once, so that the sweeper and the retries are needed too. */
  static async start(scope, postern) {
    const traffic = new Traffic();
    traffic.#postern = postern;
    traffic.receiver = await startReceiver(scope, ({ headers: { "webhook-id": id } }) => {
      if (traffic.#failed.has(id)) return 200;
      traffic.#failed.add(id);
      return 500;
    });
    return traffic;
  }

  /** Has the admin of the moment seal a new endpoint's secrets, for later builds to open. */
  async addEndpoint() {
    const path = `/${this.#endpoints.length}`;
    const { secret } = await this.#postern.createEndpoint({
      url: new URL(path, this.receiver.url).href,
      tenant: "acme",
      ordered: true,
      policy: { breaker_threshold: 0 },
    });
    this.#endpoints.push({ path, secret, events: [] });
  }

  /** Emits in SQL and by RPC, and does not wait for the webhooks. */
  async emit() {
    for (let n = 0; n < EVENTS_IN_A_ROUND; n++) {
      const fields = { tenant: "acme", ordering_key: `key-${n >> 1}` };
      const payload = JSON.stringify({ key: fields.ordering_key });
      const request = { type: "a", payload, ...fields };
      const id = await (n % 2 === 0
        ? this.#postern.emit("a", payload, fields)
        : this.#emitByRpc(request));
      for (const { events } of this.#endpoints) events.push(id);
    }
  }

  /** Admin's gateway may not have reconnected to a relay that was just replaced. */
  async #emitByRpc(request) {
    const idempotency_key = `${this.#endpoints[0].events.length}`;
    return until(async () => {
      const answer = await this.#postern.ask("EventService/Emit", { ...request, idempotency_key });
      if (answer.status !== 200 && answer.status !== 503) throw new Error(JSON.stringify(answer));
      return answer.response.eventId;
    }, "the relay to answer");
  }

  /** Waits until the installation says that it owes nothing. */
  async settle() {
    await until(() => this.#postern.isIdle(), "the backlog to empty");
  }

  /** @param {import("../../harness/receiver.js").Receiver["requests"]} [requests] */
  check(requests = this.receiver.requests) {
    return this.#endpoints.flatMap((endpoint) => {
      const own = requests.filter(({ path }) => path === endpoint.path);
      return checkEndpoint(endpoint, own).map((text) => `${endpoint.path}: ${text}`);
    });
  }
}

function checkEndpoint({ secret, events }, requests) {
  const breaks = [];
  const bodies = new Map();
  const accepted = new Set();
  const latest = new Map();
  for (const { headers, text: body, json, status } of requests) {
    const id = json.event_id;
    const failing = failingSchemes({ secret }, { headers, body });
    if (failing.length > 0) breaks.push(`${id} is badly signed`);
    // One build may make an attempt and the other its retry.
    if (bodies.has(id) && bodies.get(id) !== body) breaks.push(`${id} came again with other bytes`);
    bodies.set(id, body);
    if (status !== 200 || accepted.has(id)) continue;
    accepted.add(id);
    const position = events.indexOf(id);
    if (position < latest.get(json.data.key)) breaks.push(`${id} came out of order`);
    latest.set(json.data.key, position);
  }
  const lost = events.filter((id) => !accepted.has(id));
  return [...breaks, ...lost.map((id) => `${id} never came`)];
}
