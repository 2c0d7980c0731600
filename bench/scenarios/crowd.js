import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";

import { Caller, get, post } from "../callers.js";
import { MIB } from "../payload.js";
import { PosternTrial } from "../postern.js";
import { format, HUNDRED, percentile } from "./scenario.js";

/** @typedef {import("./scenario.js").Scenario} Scenario */

/** @typedef {(caller: Caller) => void} Habit What a client does with a new connection. */

const CLIENTS = 5000;
const PROBE_CLIENTS = 8;

/** Longer than a slow client is suffered, so that those are cut and replaced meanwhile. */
const SECONDS = 15;

/** @type {Habit} */
const idle = () => {};

/**
 * @param {Buffer} request
 * @param {number} from It sends this much at once, and then a byte a second.
 * @returns {Habit}
 */
const dripping =
  (request, from) =>
  ({ socket }) => {
    let sent = from;
    socket.write(request.subarray(0, sent));
    const timer = setInterval(() => socket.write(request.subarray(sent, ++sent)), 1000);
    socket.on("close", () => clearInterval(timer));
  };

/**
 * @param {Buffer} claim
 * @returns {Habit} Polls for ever, and waits a second after a refusal, as Retry-After asks.
 */
const polling = (claim) => async (caller) => {
  try {
    for (;;) if ((await caller.send(claim)).status !== 200) await sleep(1000);
  } catch {
    caller.close();
  }
};

/** Clients that come back when they are cut off, until the scope ends. */
class Crowd {
  /** @type {Set<Caller>} */
  callers = new Set();
  #ended = false;

  /** @param {import("../rig.js").Scope} scope */
  constructor(scope) {
    scope.after(() => {
      this.#ended = true;
      for (const caller of this.callers) caller.close();
    });
  }

  /**
   * @param {string} origin
   * @param {Habit} habit
   */
  async add(origin, habit) {
    if (this.#ended) return;
    const caller = new Caller(origin);
    this.callers.add(caller);
    caller.socket.on("close", () => {
      this.callers.delete(caller);
      // One that cannot connect closes too, and so tries again.
      setTimeout(() => this.add(origin, habit).catch(() => {}), 100);
    });
    await once(caller.socket, "connect");
    habit(caller);
  }
}

/**
 * Makes a request fifty times a second, each on a new connection.
 *
 * @param {string} origin
 * @param {Buffer} request
 * @param {number} ms For how long.
 * @returns {Promise<number>} Their p99.
 */
async function sample(origin, request, ms) {
  const times = [];
  for (const end = Date.now() + ms; Date.now() < end; await sleep(20)) {
    const caller = new Caller(origin);
    times.push(await caller.time(request).finally(() => caller.close()));
  }
  return percentile(times, 0.99);
}

/**
 * Throws if they are accepted. The server may cut the connection before its refusal is read.
 *
 * @param {string} origin
 */
async function sendHugeHeaders(origin) {
  const headers = `X-Filler: ${"x".repeat(4084)}\r\n`.repeat((19 * MIB) / 4096);
  const caller = new Caller(origin);
  const answer = await caller
    .send(Buffer.from(`GET /metrics HTTP/1.1\r\n${headers}\r\n`))
    .catch(() => undefined);
  await Promise.race([new Promise((resolve) => caller.socket.end(() => resolve())), sleep(3000)]);
  caller.close();
  if (answer && answer.status !== 431) throw new Error(`huge headers got ${answer.status}`);
}

/** @type {Scenario["run"]} */
async function run(scope, rig) {
  const own = { probe_listen: "127.0.0.1:0", metrics_listen: "127.0.0.1:0" };
  const trial = await PosternTrial.start(scope, rig, { ...HUNDRED, own });
  const { api, key, replicas } = trial.postern;
  const [admin, sweeper] = [replicas.admin[0], replicas.sweeper[0]];
  const probes = await admin.origin("probes");
  const { id } = await api.createEndpoint({
    endpoint: { kind: "PULL", types: ["*"], tenant: "listener" },
  });

  const list = post("EndpointService/ListEndpoints", key, '{"tenant": "t0"}'.padEnd(200));
  const ms = rig.scaled(SECONDS * 1000);
  const sampleBoth = () =>
    Promise.all([sample(admin.consoleUrl, list, ms), sample(probes, get("/livez"), ms)]);
  const [callAlone, probeAlone] = await sampleBoth();

  const poll = polling(post("ConsumerService/Claim", key, `{"endpointId":"${id}","wait":"30s"}`));
  const [inHead, inBody] = [dripping(list, 1), dripping(list, list.length - 200)];
  const habits = [idle, inHead, poll, idle, inBody, poll];
  const crowd = new Crowd(scope);
  let [call, probe, clients] = [0, 0, 0];
  const { figures } = await trial.measure(async () => {
    for (let n = 0; n < rig.scaled(CLIENTS); n++) {
      await crowd.add(admin.consoleUrl, habits[n % habits.length]);
    }
    clients = crowd.callers.size;
    for (let n = 0; n < PROBE_CLIENTS; n++) await crowd.add(probes, inHead);
    [call, probe] = await sampleBoth();
    await sendHugeHeaders(await sweeper.origin("metrics"));
  });
  return { call, callAlone, probe, probeAlone, clients, ...figures };
}

/** @type {Scenario} */
export const CROWD = {
  name: "crowd",
  title: "5,000 idle, dripping and long-polling clients at admin",
  run,
  judge: ({ call, callAlone, probe, probeAlone, clients, ...memory }) => [
    { figure: `a call's p99 ${format(call, 1)} ms, ${format(callAlone, 1)} alone`, spread: "call" },
    {
      figure: `a probe's p99 ${format(probe, 1)} ms, ${format(probeAlone, 1)} alone`,
      spread: "probe",
    },
    {
      figure: `admin ${format(memory["memory.admin"])} MB with ${format(clients)} clients`,
      spread: "memory.admin",
      target: "≤ 200 MB",
      met: memory["memory.admin"] <= 200,
    },
    {
      figure: `sweeper ${format(memory["memory.sweeper"])} MB after 19 MiB of headers`,
      spread: "memory.sweeper",
    },
  ],
};
