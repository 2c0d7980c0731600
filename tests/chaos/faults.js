import { setTimeout as sleep } from "node:timers/promises";

import { DIALECTS, ROLES } from "../harness/index.js";
import { LEASE_MS, REQUEST_TIMEOUT_MS } from "./cluster.js";

/**
 * @typedef {object} Fault
 * @property {string} name
 * @property {number} replica
 * @property {number} start In ms since the epoch.
 * @property {number} end
 * @property {boolean} harmless It cannot keep an answer from being recorded.
 */

const SHORT_MS = [100, 1500];

/** Most outlast a request, a claim and a transaction, and some a lease. */
const LONG_MS = [1000, LEASE_MS + 1500];

/** The mean time from the start of one fault to the start of the next. They often overlap. */
const SPACING_MS = 1800;

const service = (role) => (cluster, replica) => cluster.postern.replicas[role][replica];
const link = (peer) => (cluster, replica) => cluster.links[peer][replica];
const postgres = (cluster) => cluster.postgres;

const KINDS = [
  ...ROLES.flatMap((role) => [
    {
      name: `SIGKILL ${role}`,
      victim: service(role),
      lasts: SHORT_MS,
      harmless: role !== "sender" && role !== "dispatcher",
      inflict: (it) => it.kill(),
      // It may have to wait for a database or a dispatcher that is down too.
      heal: (it) => it.launch(),
    },
    {
      name: `SIGSTOP ${role}`,
      victim: service(role),
      lasts: LONG_MS,
      // A frozen sweeper can hold an endpoint's lock.
      harmless: role === "relay" || role === "admin",
      inflict: (it) => it.signal("SIGSTOP"),
      heal: (it) => it.signal("SIGCONT"),
    },
  ]),
  ...["database", "dispatcher"].flatMap((peer) => [
    {
      name: `cut connections to the ${peer}`,
      victim: link(peer),
      lasts: SHORT_MS,
      inflict: (it) => it.cut(),
      heal: (it) => it.cut(),
    },
    {
      name: `silence connections to the ${peer}`,
      victim: link(peer),
      lasts: LONG_MS,
      inflict: (it) => it.silence(),
      heal: (it) => it.cut(),
    },
  ]),
  ...["crash", "stop"].map((how) => ({
    name: `${how} PostgreSQL`,
    victim: postgres,
    lasts: SHORT_MS,
    inflict: (it) => it[how](),
    heal: (it) => it.start(),
  })),
  ...DIALECTS.flatMap(({ name, title }) => [
    {
      name: `crash the ${title} sources`,
      victim: (cluster) => cluster.sourceServers[name].server,
      lasts: SHORT_MS,
      harmless: true,
      inflict: (it) => it.crash(),
      heal: (it) => it.start(),
    },
    {
      name: `silence connections to the ${title} sources`,
      victim: (cluster) => cluster.sourceServers[name].link,
      lasts: LONG_MS,
      harmless: true,
      inflict: (it) => it.silence(),
      heal: (it) => it.cut(),
    },
    {
      name: `SIGKILL the relays between their commits for the ${title} sources`,
      victim: (cluster) => cluster.sourceServers[name],
      alsoHolds: ({ postern, sourceServers }) => [
        sourceServers[name].server,
        ...postern.replicas.relay,
      ],
      lasts: SHORT_MS,
      harmless: true,
      async inflict({ valves }, { postern }) {
        for (const valve of valves) await valve.shut();
        for (const valve of valves) await valve.met();
        await Promise.all(postern.replicas.relay.map((relay) => relay.kill()));
        for (const valve of valves) await valve.open();
      },
      heal: (_, { postern }) => Promise.all(postern.replicas.relay.map((relay) => relay.launch())),
    },
  ]),
];

const BROKER_CRASH = {
  name: "crash the broker",
  victim: (cluster) => cluster.broker.server,
  lasts: SHORT_MS,
  harmless: true,
  inflict: (it) => it.crash(),
  heal: (it) => it.start(),
};

export const FAULT_NAMES = KINDS.map(({ name }) => name);

/** A run of this length has every kind of fault once. */
export const ROUND_MS = KINDS.length * SPACING_MS;

/**
 * Inflicts faults for about `duration` ms, and returns once all have healed.
 *
 * @param {import("./cluster.js").Cluster} cluster
 * @param {import("./random.js").Random} random
 * @param {number} duration
 * @param {(fault: Fault) => void} record
 */
export async function inflictFaults(cluster, random, duration, record) {
  const kinds = random.deal(cluster.broker ? [...KINDS, BROKER_CRASH, BROKER_CRASH] : KINDS);
  // A victim suffers one fault at a time.
  const turns = new Map();
  const errors = [];

  for (let at = 0; at < duration && errors.length === 0; at += SPACING_MS) {
    const { name, victim, alsoHolds, lasts, harmless = false, inflict, heal } = kinds.next().value;
    const replica = random.between(0, 1);
    const [delay, length] = [random.between(0, SPACING_MS), random.between(...lasts)];
    const target = victim(cluster, replica);
    const suffer = async () => {
      const start = Date.now();
      await inflict(target, cluster);
      await sleep(length);
      await heal(target, cluster);
      record({ name, replica, start, end: Date.now(), harmless });
    };
    await sleep(delay);
    const held = [target, ...(alsoHolds?.(cluster) ?? [])];
    const turn = Promise.all(held.map((it) => turns.get(it)))
      .then(suffer)
      .catch((error) => errors.push(error));
    for (const it of held) turns.set(it, turn);
    await sleep(SPACING_MS - delay);
  }
  await Promise.all(turns.values());
  if (errors.length > 0) throw errors[0];
}

/**
 * The receivers and links live in this process, so on a busy machine its pauses are faults too.
 *
 * @param {import("../harness/scope.js").Scope} scope
 * @param {(fault: Fault) => void} record
 */
export function watchForStalls(scope, record) {
  let start = Date.now();
  const timer = setInterval(() => {
    const end = Date.now();
    if (end - start > REQUEST_TIMEOUT_MS / 2) {
      record({ name: "the test itself stalled", replica: 0, start, end, harmless: false });
    }
    start = end;
  }, 100);
  scope.after(() => clearInterval(timer));
}
