import { drive, emit, svixMessage } from "../callers.js";
import { PosternTrial } from "../postern.js";
import { compare, format, HUNDRED, percentile } from "./scenario.js";

/** @typedef {import("./scenario.js").Scenario} Scenario */

const CALLERS = 64;
const WITH_GATEWAY = { ...HUNDRED, own: { relay_http_listen: "127.0.0.1:0" } };

/** @param {PosternTrial} trial */
const relayOrigin = async ({ postern }) =>
  (await postern.replicas.relay[0].logged(/gateway on ([^\s"]+)["\n]/))[1];

/** @param {PosternTrial} trial */
const adminOrigin = async ({ postern }) => postern.replicas.admin[0].consoleUrl;

/** @typedef {(trial: PosternTrial) => Promise<{requestFor: (n: number) => Buffer, status: number}>} Api */

/** @type {Api} */
async function connectApi({ tenants, postern }) {
  const requests = Array.from({ length: tenants }, (_, n) => emit(postern.key, n));
  return { requestFor: (n) => requests[n % tenants], status: 200 };
}

/** @type {Api} */
async function svixApi({ tenants, postern }) {
  for (let n = 0; n < tenants; n++) await postern.api.setTenant({ tenant: { id: `t${n}` } });
  return { requestFor: (n) => svixMessage(postern.key, n % tenants), status: 202 };
}

/**
 * @param {(trial: PosternTrial) => Promise<string>} originOf
 * @param {Api} api
 * @returns {Scenario["run"]}
 */
const singleEmits = (originOf, api) => async (scope, rig) => {
  const trial = await PosternTrial.start(scope, rig, WITH_GATEWAY);
  const origin = await originOf(trial);
  const { requestFor, status } = await api(trial);
  const count = rig.scaled(60_000);
  /** @param {number} n */
  const next = (n) => (n < count ? requestFor(n) : undefined);
  /** @type {number[]} */
  let times;
  const figures = await trial.throughput(count, async () => {
    times = await drive(origin, next, { callers: CALLERS, status });
  });
  return { ...figures, p99: percentile(times, 0.99) };
};

/** @type {Scenario["judge"]} */
const rateAndP99 = ({ rate, p99 }) => [
  { figure: `${format(rate)}/s`, spread: "rate" },
  { figure: `a call's p99 ${format(p99)} ms`, spread: "p99" },
];

/**
 * Each wrong key is well formed and new, so that no cache can answer for it.
 *
 * @type {Scenario["run"]}
 */
async function wrongKeys(scope, rig) {
  const trial = await PosternTrial.start(scope, rig, WITH_GATEWAY);
  const origin = await relayOrigin(trial);
  const { key } = trial.postern;
  const right = emit(key, 0);
  /** @param {number} count */
  const emitRight = (count) => drive(origin, (n) => (n < count ? right : undefined));
  const count = rig.scaled(5000);
  await emitRight(count / 20);
  const alone = await emitRight(count);

  const tail = right.indexOf(key) + key.length - 10;
  let flooding = true;
  /** @param {number} n */
  const wrong = (n) => {
    if (!flooding) return undefined;
    const request = Buffer.from(right);
    request.write(String(n).padStart(10, "0"), tail);
    return request;
  };
  const start = Date.now();
  const [beside, refused] = await Promise.all([
    emitRight(count).finally(() => (flooding = false)),
    drive(origin, wrong, { callers: CALLERS, status: 401 }),
  ]);
  return {
    aloneP50: percentile(alone, 0.5),
    aloneP99: percentile(alone, 0.99),
    p50: percentile(beside, 0.5),
    p99: percentile(beside, 0.99),
    refused: (refused.length * 1000) / (Date.now() - start),
  };
}

/** @type {Scenario[]} */
export const HTTP = [
  {
    name: "http",
    title: "Single emits over HTTP from 64 callers, at the relay",
    run: singleEmits(relayOrigin, connectApi),
    judge: ({ rate, p99 }, { ratios }) => [
      { figure: `${format(rate)}/s`, spread: "rate" },
      ...compare(ratios("rate", "rpc"), "≥", 0.8, "rpc"),
      ...compare(ratios("rate", "sustained"), "≥", 0.6, "sustained"),
      { figure: `a call's p99 ${format(p99)} ms`, spread: "p99", target: "< 25 ms", met: p99 < 25 },
    ],
  },
  {
    name: "http-admin",
    title: "The same through admin",
    run: singleEmits(adminOrigin, connectApi),
    judge: rateAndP99,
  },
  {
    name: "svix",
    title: "Svix's messages from 64 callers, each with an idempotency key, at the relay",
    run: singleEmits(relayOrigin, svixApi),
    judge: rateAndP99,
  },
  {
    name: "svix-admin",
    title: "The same through admin",
    run: singleEmits(adminOrigin, svixApi),
    judge: rateAndP99,
  },
  {
    name: "wrong-keys",
    title: "A right key's emits, alone and beside 64 callers with wrong keys",
    run: wrongKeys,
    judge: ({ aloneP50, aloneP99, p50, p99, refused }) => [
      { figure: `p50 ${format(p50, 1)} ms, ${format(aloneP50, 1)} alone`, spread: "p50" },
      { figure: `p99 ${format(p99, 1)} ms, ${format(aloneP99, 1)} alone`, spread: "p99" },
      { figure: `${format(refused)}/s refused`, spread: "refused" },
    ],
  },
];
