// The broker runs on the same cores as Postern, as nginx does, and is far heavier.

import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

import { startKafka } from "../../tests/harness/destinations/kafka.js";
import { run, until } from "../../tests/harness/index.js";
import { freePort } from "../../tests/harness/ports.js";
import { startTokenServer } from "../../tests/harness/token-server.js";
import { PAYLOAD } from "../payload.js";
import { createEndpoints, PosternTrial } from "../postern.js";
import { paced } from "./latency.js";
import { compare, format, HUNDRED } from "./scenario.js";

/** @typedef {import("./scenario.js").Scenario} Scenario */

const INSTALLER = fileURLToPath(new URL("../../scripts/install-destinations", import.meta.url));
const PATIENCE_MS = 600_000;
const BROKER_ENDPOINTS = 500;

let fixtures = 0;

/**
 * Each run has servers of its own, on new ports, so no two runs can share a database.
 *
 * @param {string} name
 */
const unique = (name) => `${name}_${++fixtures}`;

/** @param {import("../rig.js").Scope} scope */
async function startTopic(scope) {
  await run(INSTALLER, ["kafka"], { timeout: PATIENCE_MS });
  const kafka = await startKafka(scope, { jvm: ["-Xmx1g", "-XX:+UseSerialGC"] });
  const topic = await kafka.createTopic();
  return {
    url: `kafka://127.0.0.1:${kafka.port}/${topic}`,
    count: () => kafka.count(topic),
    /** @param {number} count */
    reached: (count) =>
      until(async () => (await kafka.count(topic)) >= count, `${count} records`, PATIENCE_MS),
  };
}

/** @type {Scenario["run"]} */
async function toKafka(scope, rig) {
  const topic = await startTopic(scope);
  const fields = (n) => ({ kind: "KAFKA", tenant: `t${n}` });
  const trial = await PosternTrial.start(scope, rig, {
    ...HUNDRED,
    name: unique("kafka"),
    each: 0,
    add: (postern) => createEndpoints(postern, topic.url, HUNDRED.tenants, fields),
  });
  /** @param {number} count */
  const send = async (count) => {
    await trial.emit(count);
    await topic.reached(trial.emitted);
  };
  // The JVM compiles the broker's code meanwhile.
  await send(rig.scaled(100_000));
  const count = rig.scaled(300_000);
  const { start, end, cpu, figures } = await trial.measure(() => send(count));
  await trial.postern.drained();
  for (const name in cpu) figures[`cpu.${name}`] = cpu[name] / count;
  const duplicates = (await topic.count()) - trial.emitted;
  if (duplicates > 0) throw new Error(`${duplicates} duplicates may hide lost deliveries`);
  return { rate: (count * 1000) / (end - start), ...figures };
}

/** @type {Scenario["run"]} */
async function withOAuth2(scope, rig) {
  const server = await startTokenServer(scope);
  const oauth2 = { token_url: server.url, client_id: "postern", client_secret: "secret" };
  const fields = (n) => ({ oauth2, tenant: `t${n}` });
  const trial = await PosternTrial.start(scope, rig, {
    ...HUNDRED,
    name: unique("oauth2"),
    each: 0,
    add: (postern) => createEndpoints(postern, rig.receiver.urls.http, HUNDRED.tenants, fields),
  });
  const count = rig.scaled(300_000);
  const figures = await trial.throughput(count, () => trial.emit(count));
  return { ...figures, tokens: server.grants.length };
}

/** @param {number} pid */
const threadsOf = (pid) =>
  Number(readFileSync(`/proc/${pid}/status`, "latin1").match(/^Threads:\s*(\d+)/m)[1]);

/**
 * Half of the endpoints are on a live Kafka. The rest are Kafka's and RabbitMQ's, on a port that
 * never answers and on one that is closed. Each is given an event a second.
 *
 * @type {Scenario["run"]}
 */
async function besideBrokers(scope, rig) {
  const topic = await startTopic(scope);
  const live = rig.scaled(BROKER_ENDPOINTS / 2);
  const login = { username: "postern", password: "secret" };
  const dead = [new URL(rig.tarpit.url).port, await freePort()].flatMap((port) => [
    { kind: "KAFKA", url: `kafka://127.0.0.1:${port}/events` },
    { kind: "RABBITMQ", url: `amqp://127.0.0.1:${port}/`, login },
  ]);
  const fields = (n) => ({
    ...(n < live ? { kind: "KAFKA" } : dead[n % dead.length]),
    tenant: `broker${n}`,
    policy: { breaker_threshold: 0 },
  });
  const trial = await PosternTrial.start(scope, rig, {
    ...HUNDRED,
    name: unique("brokers"),
    add: (postern) => createEndpoints(postern, topic.url, 2 * live, fields),
  });

  let [rounds, threads, over] = [0, 0, false];
  const emitRound = async () => {
    await trial.db.query(
      `SELECT count(postern.emit('invoice.paid', $1::text, tenant => 'broker' || n))
       FROM generate_series(0, $2 - 1) n`,
      [PAYLOAD, 2 * live],
    );
    rounds++;
  };
  const keepBusy = async () => {
    for (; !over; await sleep(1000)) {
      await emitRound();
      threads = Math.max(threads, threadsOf(trial.processes.sender.pid));
    }
  };
  await emitRound();
  await topic.reached(live);
  const [figures] = await Promise.all([paced(trial).finally(() => (over = true)), keepBusy()]);
  await topic.reached(rounds * live);
  return { ...figures, threads };
}

/**
 * @param {number} times
 * @returns {Scenario["judge"]}
 */
const ofSustained =
  (times) =>
  ({ rate }, { ratios }) => [
    { figure: `${format(rate)}/s`, spread: "rate" },
    ...compare(ratios("rate", "sustained"), "≥", times, "sustained"),
  ];

/** @type {Scenario[]} */
export const DESTINATIONS = [
  {
    name: "brokers",
    title: "Emit to arrival beside 500 broker endpoints, half of them dead",
    run: besideBrokers,
    judge: ({ p99, threads, "memory.sender": memory }, { ratios }) => [
      { figure: `p99 ${format(p99)} ms`, spread: "p99" },
      ...compare(ratios("p99", "latency"), "≤", 2, "latency's p99"),
      {
        figure: `sender ${format(memory)} MB`,
        spread: "memory.sender",
        target: "< 500 MB",
        met: memory < 500,
      },
      { figure: `${format(threads)} threads`, spread: "threads" },
    ],
  },
  {
    name: "oauth2",
    title: "100 endpoints with OAuth2",
    run: withOAuth2,
    judge: (figures, others) => [
      ...ofSustained(0.9)(figures, others),
      { figure: `${format(figures.tokens)} tokens` },
    ],
  },
  { name: "kafka", title: "100 Kafka endpoints", run: toKafka, judge: ofSustained(0.7) },
];
