// What customers' code costs those who have it, and those who do not.

import { until } from "../../tests/harness/index.js";
import { PAYLOAD } from "../payload.js";
import { createEndpoints, PosternTrial } from "../postern.js";
import { paced } from "./latency.js";
import { compare, format, HUNDRED } from "./scenario.js";

/** @typedef {import("./scenario.js").Scenario} Scenario */

/** It reads the whole payload, and makes one of about the same size. */
const RESHAPING = `function handler(webhook) {
  const { customer, lines, ...invoice } = webhook.payload;
  webhook.payload = {
    kind: webhook.eventType,
    text: \`Invoice \${invoice.id} of \${customer.name} was paid\`,
    invoice,
    items: lines.map((line) => ({ ...line, amount: line.quantity * line.unit_amount })),
  };
  return webhook;
}`;

const ENDLESS = "function handler(webhook) { for (;;); }";

/** Each takes a quarter of a second, so together they outlast the run. */
const SLOW_EVENTS = 2000;
const SLOW_ENDPOINTS = 10;

/** @type {Scenario["run"]} */
async function transforming(scope, rig) {
  const trial = await PosternTrial.start(scope, rig, {
    ...HUNDRED,
    name: "transform",
    each: 0,
    add: (postern) =>
      createEndpoints(postern, rig.receiver.urls.http, HUNDRED.tenants, (n) => ({
        tenant: `t${n}`,
        transformation: RESHAPING,
      })),
  });
  const count = rig.scaled(150_000);
  return trial.throughput(count, () => trial.emit(count));
}

/** @type {Scenario["run"]} */
async function besideSlowCode(scope, rig) {
  const trial = await PosternTrial.start(scope, rig, {
    ...HUNDRED,
    name: "slow_code",
    // With a breaker, the code would soon run no more.
    add: (postern) =>
      createEndpoints(postern, rig.receiver.urls.http, SLOW_ENDPOINTS, () => ({
        tenant: "slow",
        transformation: ENDLESS,
        policy: { breaker_threshold: 0 },
      })),
  });
  await trial.db.query(
    `SELECT count(postern.emit('invoice.paid', $1::text, tenant => 'slow'))
     FROM generate_series(1, $2)`,
    [PAYLOAD, SLOW_EVENTS / SLOW_ENDPOINTS],
  );
  const countStopped = async () => {
    const request = { tenant: "slow", states: ["FAILED"], page_size: 500 };
    return (await trial.postern.api.listDeliveries(request)).deliveries.length;
  };
  const before = await until(countStopped, "the slow code to reach its limit");
  const figures = await paced(trial);
  return { ...figures, stopped: (await countStopped()) - before };
}

/** @type {Scenario[]} */
export const TRANSFORMATIONS = [
  {
    name: "transform",
    title: "100 endpoints that each transform 1 KiB",
    run: transforming,
    judge: ({ rate }, { ratios }) => [
      { figure: `${format(rate)}/s`, spread: "rate" },
      ...compare(ratios("rate", "sustained"), "≥", 0.4, "sustained"),
    ],
  },
  {
    name: "slow-code",
    title: "Latency beside a tenant whose code always runs to its limit",
    run: besideSlowCode,
    judge: ({ p50, p99, offered, stopped }, { ratios }) => [
      { figure: `p50 ${format(p50)} ms`, spread: "p50" },
      { figure: `p99 ${format(p99)} ms`, spread: "p99" },
      ...compare(ratios("p99", "latency"), "≤", 2, "latency's p99"),
      { figure: `${format(offered)}/s offered, ${format(stopped)} runs stopped` },
    ],
  },
];
