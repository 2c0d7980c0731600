// Judges a run. Each check yields one line for each breach of its guarantee.

import { REQUEST_TIMEOUT_MS } from "./cluster.js";

/** @typedef {import("./run.js").History} History */

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

const distinct = (items, field) => [...new Set(items.map((item) => item[field]))];
const label = (event, endpoint) => `${event} at ${endpoint}`;
const byDelivery = (receipts) => groupBy(receipts, (it) => label(it.event, it.endpoint));
const acceptances = (receipts = []) => receipts.filter(({ accepted }) => accepted);

function wants({ tenant, types, channels }, event) {
  const matches = (type) =>
    type.endsWith("*") ? event.type.startsWith(type.slice(0, -1)) : event.type === type;
  const hears = !channels || channels.some((name) => event.channels?.includes(name));
  return (!tenant || tenant === event.tenant) && types.some(matches) && hears;
}

/** Each emission must be among `names` once if it committed, and otherwise not at all. */
function* onceIfCommitted(emissions, names, things) {
  const found = groupBy(names, (name) => name);
  for (const { name, fate } of emissions) {
    const count = found.get(name)?.length ?? 0;
    if (count !== (fate === "committed" ? 1 : 0))
      yield `${name} was ${fate}, and has ${count} ${things}`;
  }
}

const owedTo = (endpoint, emissions) =>
  emissions.filter((event) => event.fate === "committed" && wants(endpoint, event));

/**
 * A request that was answered 200 is rightly sent again only if the answer was never recorded, and
 * then its lease stayed open until it timed out. This picks the leases for which a fault is to
 * blame: those that began during one that can lose an answer, or within a timeout of it.
 *
 * @param {History} history
 */
function inFlightAtFaults({ overdue, faults }) {
  const caught = (lease, { start, end, harmless }) =>
    !harmless &&
    start - REQUEST_TIMEOUT_MS <= lease.start &&
    lease.start <= end + REQUEST_TIMEOUT_MS;
  return overdue.filter((lease) => faults.some((fault) => caught(lease, fault)));
}

/** @type {Record<string, (history: History) => Iterable<string>>} */
const GUARANTEES = {
  *delivery({ endpoints, emissions, receipts }) {
    const deliveries = byDelivery(receipts);
    for (const endpoint of endpoints) {
      for (const { name, id } of owedTo(endpoint, emissions)) {
        const delivery = label(name, endpoint.name);
        if (acceptances(deliveries.get(delivery)).length === 0) yield `${delivery} (${id}) is lost`;
      }
    }
  },

  *rollback({ emissions, receipts }) {
    const fates = new Map(emissions.map(({ name, fate }) => [name, fate]));
    for (const [delivery, [{ event }]] of byDelivery(receipts)) {
      const fate = fates.get(event) ?? "never emitted";
      if (fate !== "committed") yield `${delivery} was ${fate}`;
    }
  },

  *routing({ endpoints, emissions, receipts }) {
    const events = new Map(emissions.map((event) => [event.name, event]));
    for (const [delivery, [receipt]] of byDelivery(receipts)) {
      const event = events.get(receipt.event);
      const endpoint = endpoints.find(({ name }) => name === receipt.endpoint);
      if (event && !wants(endpoint, event)) yield `${delivery} does not match the endpoint`;
    }
  },

  *content({ emissions, receipts }) {
    const events = new Map(emissions.map((event) => [event.name, event]));
    for (const { event, endpoint, eventId, payload, signed } of receipts) {
      const [emitted, delivery] = [events.get(event), label(event, endpoint)];
      if (signed === false) yield `${delivery} has a bad signature`;
      if (emitted?.fate !== "committed") continue;
      if (eventId !== emitted.id) yield `${delivery} came as ${eventId}, not ${emitted.id}`;
      if (payload !== emitted.payload) yield `${delivery} has other bytes than were emitted`;
    }
  },

  *identity({ receipts }) {
    for (const [delivery, tries] of byDelivery(receipts)) {
      if (distinct(tries, "id").length > 1) yield `${delivery} has ids ${distinct(tries, "id")}`;
      if (distinct(tries, "body").length > 1) yield `${delivery} changed its body`;
    }
    for (const [id, tries] of groupBy(receipts, (it) => it.id)) {
      if (byDelivery(tries).size > 1) yield `${id} names several deliveries`;
    }
  },

  // Delivery by delivery, so that requests in flight for one excuse no duplicate of another.
  *duplicates(history) {
    const slot = ({ endpoint, sequence }) => `${endpoint} ${sequence}`;
    const excuses = groupBy(inFlightAtFaults(history), slot);
    for (const [delivery, accepted] of byDelivery(acceptances(history.receipts))) {
      const [{ id, attempts }] = accepted;
      // A broker can keep a message and crash before it answers, so any attempt may leave a copy.
      if (attempts) {
        if (accepted.length > attempts) {
          yield `${delivery} (${id}) has ${accepted.length} copies from ${attempts} attempts`;
        }
        continue;
      }
      const unacked = accepted.filter(({ tenure }) => tenure && !tenure.acked);
      const inFlight = excuses.get(slot(accepted[0]))?.length ?? unacked.length;
      if (accepted.length > 1 + inFlight) {
        yield `${delivery} (${id}) was accepted ${accepted.length} times, and in flight at ${inFlight} faults`;
      }
    }
  },

  // A listener has a delivery to itself until it gives it up or its lease ends. An ack is final.
  *leases({ receipts }) {
    for (const [delivery, tries] of byDelivery(receipts.filter(({ tenure }) => tenure))) {
      const tenures = tries.map(({ tenure }) => tenure).sort((a, b) => a.start - b.start);
      for (let i = 1; i < tenures.length; i++) {
        const [{ acked, yielded, end }, { start }] = [tenures[i - 1], tenures[i]];
        if (acked) yield `${delivery} was claimed after its ack`;
        else if (!yielded && start < end) yield `${delivery} was held by two listeners`;
      }
    }
  },

  *sequence({ receipts }) {
    for (const [endpoint, own] of groupBy(receipts, (it) => it.endpoint)) {
      let last = 0;
      for (const [sequence, tries] of [...groupBy(own, (it) => it.sequence)].sort(
        ([a], [b]) => a - b,
      )) {
        const events = distinct(tries, "event");
        if (sequence !== last + 1) yield `${endpoint} goes from ${last} to ${sequence}`;
        if (events.length > 1) yield `${endpoint} gave ${sequence} to each of ${events}`;
        last = sequence;
      }
    }
  },

  // No try at an event may come before the one ahead of it was accepted. Duplicates may come late.
  *order({ endpoints, emissions, receipts }) {
    const deliveries = byDelivery(receipts);
    for (const endpoint of endpoints.filter(({ ordered }) => ordered)) {
      const keyed = owedTo(endpoint, emissions).filter(({ key }) => key);
      for (const line of groupBy(keyed, ({ tenant, key }) => `${tenant} ${key}`).values()) {
        const sent = line
          .map(({ name }) => deliveries.get(label(name, endpoint.name)))
          .filter(Boolean);
        for (let i = 1; i < sent.length; i++) {
          const [ahead, [first]] = [sent[i - 1], sent[i]];
          if (!ahead.some(({ accepted }) => accepted < first.arrived)) {
            yield `${label(first.event, endpoint.name)} was sent before ${ahead[0].event} was accepted`;
          }
        }
      }
    }
  },

  *audit({ emissions, audited }) {
    const inSql = emissions.filter(({ via }) => via === "sql");
    yield* onceIfCommitted(inSql, audited, "entries");
  },

  *sources({ emissions, drained }) {
    const inSources = emissions.filter(({ via }) => via === "source");
    yield* onceIfCommitted(inSources, drained, "events");
  },

  *leftovers({ leftovers }) {
    for (const [kind, count] of Object.entries(leftovers)) if (count > 0) yield `${count} ${kind}`;
  },
};

/**
 * @param {History} history
 * @returns {Record<string, string[]>} The breaches of each guarantee that has any.
 */
export function check(history) {
  return Object.fromEntries(
    Object.entries(GUARANTEES)
      .map(([name, breaches]) => [name, [...breaches(history)]])
      .filter(([, breaches]) => breaches.length > 0),
  );
}

/**
 * @param {History} history
 * @returns {string} What the run did, and the first few breaches of each guarantee.
 */
export function describe(history) {
  const { emissions, doubted, receipts, faults } = history;
  const committed = emissions.filter(({ fate }) => fate === "committed").length;
  const claims = receipts.filter(({ tenure }) => tenure);
  const brokered = receipts.filter(({ attempts }) => attempts);
  const requests = receipts.filter(({ tenure, attempts }) => !tenure && !attempts);
  const deliveries = (some) => byDelivery(acceptances(some)).size;
  const duplicates = (some) => acceptances(some).length - deliveries(some);
  const died = claims.filter(({ mood }) => mood.startsWith("dying")).length;
  return [
    `${faults.length} faults`,
    `${committed} events committed and ${emissions.length - committed} rolled back; the fate of ${doubted} had to be looked up`,
    `${history.drained.length} events came from sources`,
    `${deliveries(requests)} deliveries in ${requests.length} requests`,
    `${duplicates(requests)} duplicates, from ${inFlightAtFaults(history).length} requests in flight at faults`,
    `${deliveries(claims)} deliveries to listeners under ${claims.length} leases; listeners died holding ${died}, and ${duplicates(claims)} were duplicates`,
    ...(brokered.length > 0
      ? [`${deliveries(brokered)} deliveries to the broker, and ${duplicates(brokered)} duplicates`]
      : []),
    ...Object.entries(check(history)).flatMap(([name, breaches]) => [
      `BROKEN: ${name}, ${breaches.length} times`,
      ...breaches.slice(0, 5).map((breach) => `  ${breach}`),
    ]),
  ].join("\n");
}
