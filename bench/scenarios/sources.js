// The sources are databases of the same PostgreSQL, so its figures include their work.

import { Database } from "../../tests/harness/database.js";
import {
  createSource,
  POSTGRES,
  scoped,
  SourcesFile,
  startLink,
  until,
} from "../../tests/harness/index.js";
import { PosternTrial } from "../postern.js";
import { resting } from "./cost.js";
import { paced } from "./latency.js";
import { compare, format, HUNDRED, median } from "./scenario.js";

/** @typedef {import("./scenario.js").Scenario} Scenario */
/** @typedef {import("../../tests/harness/source.js").Source} Source */

/**
 * @param {import("../rig.js").Scope} scope
 * @param {import("../rig.js").Rig} rig
 * @returns {Promise<Source>}
 */
async function newSource(scope, rig) {
  // The connection that installs it must not stay, or 50 of them would fill the server.
  const source = await scoped((own) => createSource(own, POSTGRES, { server: rig.postgres }));
  scope.after(() => rig.drop(source.db));
  return source;
}

/**
 * Starts a trial whose host emits in the first of `sources`, once the relay has reached them all.
 *
 * @param {import("../rig.js").Scope} scope
 * @param {import("../rig.js").Rig} rig
 * @param {Source[]} sources
 */
async function startTrial(scope, rig, sources) {
  const own = { sources: new SourcesFile(scope, ...sources).path };
  const trial = await PosternTrial.start(scope, rig, { ...HUNDRED, own });
  trial.host = new Database(scope, sources[0].db.url, []);
  const reached = async () =>
    (await trial.postern.api.getStatus()).sources.filter((it) => it.last_drained_at).length;
  await until(async () => (await reached()) === sources.length, "the relay to reach each source");
  return trial;
}

/**
 * The hanging source's connection is silenced each second, so one that replaces it hangs too.
 *
 * @type {Scenario["run"]}
 */
async function besideHanging(scope, rig) {
  const [good, hanging] = [await newSource(scope, rig), await newSource(scope, rig)];
  const link = await startLink(scope, new URL(hanging.entry.url).port);
  hanging.entry.url = link.through(hanging.entry.url);
  const trial = await startTrial(scope, rig, [good, hanging]);
  link.silence();
  const timer = setInterval(() => link.silence(), 1000);
  scope.after(() => clearInterval(timer));
  return paced(trial);
}

/** @type {Scenario["run"]} */
async function atRest(scope, rig) {
  const sources = [];
  while (sources.length < rig.scaled(50)) sources.push(await newSource(scope, rig));
  const trial = await startTrial(scope, rig, sources);
  return resting(trial);
}

/** @type {Scenario["judge"]} */
const promptly = ({ p50, p99, offered }) => [
  { figure: `p50 ${format(p50)} ms`, spread: "p50" },
  { figure: `p99 ${format(p99)} ms`, spread: "p99", target: "< 100 ms", met: p99 < 100 },
  { figure: `${format(offered)}/s offered` },
];

/** @type {Scenario[]} */
export const SOURCES = [
  {
    name: "source",
    title: "As sustained, from a PostgreSQL source",
    async run(scope, rig) {
      const trial = await startTrial(scope, rig, [await newSource(scope, rig)]);
      const count = rig.scaled(300_000);
      return trial.throughput(count, () => trial.emit(count));
    },
    judge: ({ rate }, { ratios }) => [
      { figure: `${format(rate)}/s`, spread: "rate" },
      ...compare(ratios("rate", "sustained"), "≥", 0.7, "sustained"),
    ],
  },
  {
    name: "source-latency",
    title: "Emit in a source to arrival at 1,000 a second",
    run: async (scope, rig) => paced(await startTrial(scope, rig, [await newSource(scope, rig)])),
    judge: promptly,
  },
  {
    name: "source-isolation",
    title: "The same beside a source that hangs",
    run: besideHanging,
    judge: (medians, others) => [
      ...promptly(medians, others),
      ...compare(others.ratios("p99", "source-latency"), "≤", 2, "source-latency's p99"),
    ],
  },
  {
    name: "sources-idle",
    title: "All services and PostgreSQL at rest, with 50 sources",
    run: atRest,
    judge({ total }, { ratios }) {
      const whole = { figure: `${format(total, 1)}% of a core`, spread: "total" };
      if (ratios("total", "idle").length === 0) return [whole];
      const own = total - total / median(ratios("total", "idle"));
      return [whole, { figure: `${format(own, 1)}% more than idle`, target: "< 5%", met: own < 5 }];
    },
  },
];
