import { setTimeout as sleep } from "node:timers/promises";

import { POSTGRES } from "../harness/index.js";
import { Random } from "./random.js";
import { digest } from "./receivers.js";
import { emitInSource } from "./sources.js";

/**
 * What a host wrote down about one event.
 *
 * @typedef {object} Emission
 * @property {string} name Unique, and carried in the payload.
 * @property {"sql" | "rpc" | "svix" | "source"} via One that is emitted in SQL also has an audit entry.
 * @property {string} [source] The name of the source in which it was emitted.
 * @property {string} type
 * @property {string} [tenant]
 * @property {string[]} [channels]
 * @property {string} [key] Its ordering key.
 * @property {string} payload A digest.
 * @property {string} [id]
 * @property {"committed" | "rolled back" | "unknown"} fate
 */

const HOSTS_OF_EACH_KIND = 3;
const TENANTS = ["acme", "acme", "globex", "initech", undefined];
const APPLICATIONS = TENANTS.filter(Boolean);
const TYPES = ["invoice.paid", "invoice.voided", "user.created", "user.deleted"];
const CHANNELS = [undefined, undefined, ["red"], ["blue"], ["blue", "red"]];
const RPC_DEADLINE_MS = 1000;

/** The statuses that say "no verdict". A valid event must meet no other. */
const INCONCLUSIVE = ["UNAVAILABLE", "DEADLINE_EXCEEDED", "CANCELLED"];
const INCONCLUSIVE_OVER_HTTP = [503, 504];

/** An application that emits one transaction or call at a time. Nobody else uses its keys. */
class Host {
  name;
  #emissions;
  #count = 0;
  #epoch = 0;

  /**
   * @param {Emission["via"]} via
   * @param {number} number
   * @param {number} seed
   * @param {Emission[]} emissions
   */
  constructor(via, number, seed, emissions) {
    this.via = via;
    this.name = `${via}${number}`;
    this.#emissions = emissions;
    this.random = new Random(seed, this.name);
  }

  /** Makes up a few events, and notes them with the fate that they have unless more is learnt. */
  compose(fate) {
    const { random, via } = this;
    return Array.from({ length: random.oneIn(2) ? 1 : random.between(2, 5) }, () => {
      const name = `${this.name}-${++this.#count}`;
      // A message of the Svix API always has a tenant, and never an ordering key.
      const isMessage = via === "svix";
      const [type, tenant] = [random.pick(TYPES), random.pick(isMessage ? APPLICATIONS : TENANTS)];
      const line = `${this.name}-${this.#epoch}-${random.between(1, 3)}`;
      const key = !isMessage && random.oneIn(2) ? line : undefined;
      // Spacing, an escape and a number that would not survive being parsed and printed.
      const filler = "é".repeat(random.between(0, random.oneIn(50) ? 20_000 : 200));
      const payload = `{"name": "${name}",  "price":1.10, "filler":"\\u00e9${filler}"}`;
      const channels = random.pick(CHANNELS);
      const emission = { name, via, type, tenant, channels, key, payload: digest(payload), fate };
      this.#emissions.push(emission);
      // In SQL, a call that names channels reaches another function.
      const fields = { type, payload, tenant, ordering_key: key, ...(channels && { channels }) };
      return { emission, fields };
    });
  }

  /** An event in doubt could commit after later ones, so those take new keys. */
  doubt() {
    this.#epoch++;
  }
}

function mark(events, fate) {
  for (const { emission } of events) emission.fate = fate;
}

/** Some transactions roll back, wholly or to a savepoint, and some commit after later ones. */
async function transact(host, session, emitOne) {
  const { random } = host;
  const emit = async (events) => {
    for (const event of events) await emitOne(event, session);
  };
  const events = host.compose("rolled back");
  await session.query("BEGIN");
  await emit(events);
  if (random.oneIn(10)) {
    await session.query("SAVEPOINT undone");
    await emit(host.compose("rolled back"));
    await session.query("ROLLBACK TO undone");
  }
  if (random.oneIn(20)) await sleep(random.between(50, 800));
  if (random.oneIn(6)) return session.query("ROLLBACK");
  mark(events, "unknown");
  await session.query("COMMIT");
  mark(events, "committed");
}

/** Reconnects after each outage. Any other error of the server's is Postern's fault. */
async function keepTransacting(host, { connect, isOutage, emit, mostPause }, signal) {
  while (!signal.aborted) {
    let session;
    try {
      session = await connect();
      while (!signal.aborted) {
        await transact(host, session, emit);
        await sleep(host.random.between(0, mostPause));
      }
    } catch (error) {
      if (!isOutage(error)) throw error;
      host.doubt();
      await sleep(100);
    } finally {
      await session?.end();
    }
  }
}

function runSqlHost(host, { postern, hostUrl }, signal) {
  const connect = () => postern.db.connect(hostUrl);
  const emit = async ({ emission, fields: { type, payload, ...named } }, session) => {
    emission.id = await postern.emit(type, payload, named, session);
    await session.query("SELECT postern.audit('emit', $1, scope => 'tenant:' || $2)", [
      emission.name,
      host.name,
    ]);
  };
  return keepTransacting(
    host,
    { connect, isOutage: POSTGRES.isOutage, emit, mostPause: 150 },
    signal,
  );
}

function runSourceHost(host, source, signal) {
  const connect = () => source.db.connect();
  const emit = (event, session) => {
    event.emission.source = source.name;
    return emitInSource(source, event, session);
  };
  const { isOutage } = source.dialect;
  return keepTransacting(host, { connect, isOutage, emit, mostPause: 400 }, signal);
}

/** @returns {Promise<string[] | undefined>} The events' ids, unless there was no verdict. */
async function call(api, events) {
  const options = { deadline: Date.now() + RPC_DEADLINE_MS };
  try {
    if (events.length > 1) return (await api.emitBatch({ events }, options)).event_ids;
    return [(await api.emit(events[0], options)).event_id];
  } catch (error) {
    if (!INCONCLUSIVE.includes(error.status)) throw error;
    await sleep(100);
  }
}

/** Half of the calls have idempotency keys, and are repeated until they get a verdict. */
async function runRpcHost(host, { postern }, signal) {
  while (!signal.aborted) {
    const events = host.compose("unknown");
    const repeatable = host.random.oneIn(2);
    const requests = events.map(({ emission, fields }) => ({
      ...fields,
      idempotency_key: repeatable ? emission.name : "",
    }));
    let ids = await call(postern.api, requests);
    while (!ids && repeatable && !signal.aborted) ids = await call(postern.api, requests);
    if (ids) {
      events.forEach(({ emission }, i) => (emission.id = ids[i]));
      mark(events, "committed");
    } else {
      host.doubt();
    }
    await sleep(host.random.between(0, 150));
  }
}

/** @returns {Promise<string | undefined>} The message's id, unless there was no verdict. */
async function post({ consoleUrl }, key, name, { type, payload, tenant, channels }) {
  const fields = JSON.stringify({ eventType: type, eventId: name, channels });
  const answer = await fetch(`${consoleUrl}/api/v1/app/${tenant}/msg`, {
    method: "POST",
    headers: {
      authorization: `Bearer ${key}`,
      "content-type": "application/json",
      "idempotency-key": `post-${name}`,
    },
    body: `${fields.slice(0, -1)},"payload":${payload}}`,
    signal: AbortSignal.timeout(RPC_DEADLINE_MS),
  })
    .then(async (response) => ({ status: response.status, text: await response.text() }))
    .catch(() => undefined);
  if (answer?.status === 202) return JSON.parse(answer.text).id;
  if (answer && !INCONCLUSIVE_OVER_HTTP.includes(answer.status)) {
    throw new Error(`${name} was answered ${answer.status} ${answer.text}`);
  }
  await sleep(100);
}

/** Each message is repeated, at either admin, until it gets a verdict. */
async function runSvixHost(host, { postern }, signal) {
  const { random } = host;
  while (!signal.aborted) {
    for (const { emission, fields } of host.compose("unknown")) {
      while (!emission.id && !signal.aborted) {
        const admin = random.pick(postern.replicas.admin);
        emission.id = await post(admin, postern.key, emission.name, fields);
      }
      if (emission.id) emission.fate = "committed";
    }
    await sleep(random.between(0, 150));
  }
}

/**
 * The Svix API takes messages only for registered tenants.
 *
 * @param {import("./cluster.js").Cluster} cluster
 */
export async function registerApplications({ postern }) {
  for (const id of new Set(APPLICATIONS)) await postern.api.setTenant({ tenant: { id } });
}

/**
 * Emits in SQL, by RPC, through the Svix API and in each source, at up to about 250 events a second,
 * until `signal`.
 *
 * @param {import("./cluster.js").Cluster} cluster
 * @param {number} seed
 * @param {AbortSignal} signal
 * @returns {Promise<Emission[]>} Each host's are in the order in which it emitted them.
 */
export async function runHosts(cluster, seed, signal) {
  const emissions = [];
  const hosts = Array.from({ length: HOSTS_OF_EACH_KIND }, (_, number) => [
    runSqlHost(new Host("sql", number, seed, emissions), cluster, signal),
    runRpcHost(new Host("rpc", number, seed, emissions), cluster, signal),
  ]);
  await Promise.all([
    ...hosts.flat(),
    runSvixHost(new Host("svix", 0, seed, emissions), cluster, signal),
    ...cluster.sources.map((source, number) =>
      runSourceHost(new Host("source", number, seed, emissions), source, signal),
    ),
  ]);
  return emissions;
}
