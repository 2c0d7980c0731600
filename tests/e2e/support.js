// The words in which the end-to-end tests are written.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";

import { Webhook } from "standardwebhooks";

import { deploy, QUICK, startReceiver, suite, until } from "../harness/index.js";

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

export const ago = (ms) => new Date(Date.now() - ms);
export const dateDaysAgo = (days) =>
  ago(days * DAY)
    .toISOString()
    .slice(0, 10);
export const range = (count, from = 0) => Array.from({ length: count }, (_, i) => from + i);
export const pluck = (items, field) => items.map((item) => item[field]);
export const ascending = (numbers) => [...numbers].sort((a, b) => a - b);

// The `n` that Site.emitMany put in each request's payload.
export const numbers = (requests) => requests.map((request) => request.json.data.n);

// The payload's bytes, cut from the envelope without parsing them.
export const payloadOf = ({ text }) => text.slice(text.indexOf(',"data":') + 8, -1);

export const verify = (secret, { text, headers }) => new Webhook(secret).verify(text, headers);

// A receiver's script that gives these answers in turn, and 200 ever after.
export const inTurn =
  (...answers) =>
  ({ number }) =>
    answers[number - 1] ?? 200;

export const refused = (call, status, details = /./) => assert.rejects(call, { status, details });
export const invalid = (call, details) => refused(call, "INVALID_ARGUMENT", details);

export const statusOf = (call) =>
  call.then(
    () => "OK",
    (error) => error.status,
  );

export function assertBetween(value, low, high) {
  assert.ok(low <= value && value <= high, `${value} is not from ${low} to ${high}`);
}

export { tablesHolding } from "../harness/storage/index.js";

// An endpoint together with its receiver.
export class Hook {
  constructor(site, endpoint, receiver) {
    this.site = site;
    this.endpoint = endpoint;
    this.id = endpoint.id;
    this.secret = endpoint.secret;
    this.receiver = receiver;
    this.requests = receiver?.requests;
  }

  received(count, timeout) {
    return this.receiver.received(count, timeout);
  }

  deliveries() {
    return this.site.postern.deliveries(this, this.site.api);
  }

  // Waits until `count` deliveries satisfy `condition`, and returns all that do.
  having(count, condition) {
    return until(async () => {
      const found = (await this.deliveries()).filter(condition);
      return found.length >= count && found;
    }, `${count} deliveries with ${condition}`);
  }

  written(count) {
    return this.having(count, () => true);
  }

  attempted(count, attempts = 1) {
    return this.having(count, (delivery) => delivery.attempt_count >= attempts);
  }

  settled(count) {
    return this.having(count, (delivery) => delivery.settled_at);
  }

  health() {
    return this.site.api.getEndpointHealth({ id: this.id });
  }

  // Waits until its health satisfies `condition`.
  becomes(condition) {
    return until(async () => {
      const health = await this.health();
      return condition(health) && health;
    }, `health with ${condition}`);
  }

  update(fields, paths = Object.keys(fields)) {
    const endpoint = { id: this.id, ...fields };
    return this.site.api.updateEndpoint({ endpoint, update_mask: { paths } });
  }

  pause() {
    return this.site.api.pauseEndpoint({ id: this.id });
  }

  resume() {
    return this.site.api.resumeEndpoint({ id: this.id });
  }
}

// One environment of a deployment, as its operator and its host see it.
export class Site {
  #witness;

  constructor(t, postern, environment = "default", key = postern.key) {
    Object.assign(this, { t, postern, environment, key, db: postern.db });
    this.api = postern.client(key);
  }

  static async create(t, postern) {
    const environment = `env-${randomUUID()}`;
    return new Site(t, postern, environment, await postern.bootstrap(environment));
  }

  async hook(answer, fields, receiverOptions) {
    const receiver = await startReceiver(this.t, answer, receiverOptions);
    return new Hook(this, await this.postern.endpoint(receiver, fields, this.api), receiver);
  }

  // The API as a new key with these permissions sees it.
  async clientWith(permissions, tenant) {
    return this.postern.client((await this.api.createKey({ key: { permissions, tenant } })).secret);
  }

  // Runs `postern` with the site's key.
  run(args, options) {
    return this.postern.cli(args, { env: { POSTERN_API_KEY: this.key }, ...options });
  }

  emit({ type = "test.event", payload = "{}", ...named } = {}, session = this.db) {
    return this.postern.emit(type, payload, { ...named, environment: this.environment }, session);
  }

  // Emits `{"n":0}`, `{"n":1}` and so on, in batches. `fields` may be a function of n.
  async emitMany(count, fields = {}) {
    const events = range(count).map((n) => ({
      type: "test.event",
      payload: `{"n":${n}}`,
      ...(typeof fields === "function" ? fields(n) : fields),
    }));
    const ids = [];
    while (events.length > 0) {
      ids.push(...(await this.api.emitBatch({ events: events.splice(0, 1000) })).event_ids);
    }
    return ids;
  }

  // Takes an event of another environment through a failure and a retry. Every service has then
  // had its chance, so what has not happened by now is being held.
  async roundTrip() {
    this.#witness ??= Site.create(this.t, this.postern).then((site) =>
      site.hook(({ number }) => (number % 2 ? 500 : 200), {
        policy: { retry_delays: [{ nanos: 50e6 }, { nanos: 50e6 }] },
      }),
    );
    const witness = await this.#witness;
    const before = witness.requests.length;
    await witness.site.emit();
    await witness.received(before + 2);
  }
}

const quick = (options) => ({ ...options, settings: { ...QUICK, ...options?.settings } });

// The default environment of a deployment that the test has to itself.
export async function alone(t, options) {
  return new Site(t, await deploy(t, quick(options)));
}

// Tests that share one deployment. Each is given a Site of its own.
export function sharing(name, options, declare) {
  suite(
    name,
    (scope) => deploy(scope, quick(options)),
    (test) =>
      declare((title, body) =>
        test(title, async (t, postern) => body(await Site.create(t, postern))),
      ),
  );
}

export const TWO_OF_EACH = { relay: 2, dispatcher: 2, sender: 2, sweeper: 2 };
