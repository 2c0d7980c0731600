// The database is 2 ms away, and its commits take 2 ms.
//
// The services reach it through `delay-link`, whose CPU is reported as `link`. The emitting client
// connects directly, since its distance is not Postern's cost, but its commits are as slow.
//
// `commit_delay` with `commit_siblings = 0` makes every flush of the log sleep first, which takes no
// CPU. A commit that does not wait for the disk is not slowed, as on a real one. It is a little
// kinder than a slow disk: a commit that comes during the sleep shares that flush, and does not
// wait for the next.

import { PosternTrial } from "../postern.js";
import { paced } from "./latency.js";
import { format, HUNDRED } from "./scenario.js";
import { atLeast, bulk } from "./throughput.js";

const FAR = { roundTripUs: 2000, postgres: { commit_delay: 2000, commit_siblings: 0 } };

/** @type {import("./scenario.js").Scenario[]} */
export const DISTANT = [
  {
    name: "distant",
    title: "The database 2 ms away, with 2 ms commits",
    run: bulk({ ...HUNDRED, ...FAR }, 200_000),
    judge: atLeast(0.8, "sustained"),
  },
  {
    name: "distant-one",
    title: "The same with one endpoint",
    run: bulk({ name: "one_endpoint", tenants: 1, ...FAR }, 25_000),
    judge: atLeast(0.5, "sustained"),
  },
  {
    name: "distant-latency",
    title: "Emit to arrival at 1,000 a second, with that database",
    async run(scope, rig) {
      const trial = await PosternTrial.start(scope, rig, { ...HUNDRED, ...FAR });
      // Slow commits need more clients to keep up the rate.
      return paced(trial, { seconds: 10, clients: 16 });
    },
    judge: ({ p50, p99, offered }) => [
      { figure: `p50 ${format(p50)} ms`, spread: "p50" },
      { figure: `p99 ${format(p99)} ms`, spread: "p99", target: "< 60 ms", met: p99 < 60 },
      { figure: `${format(offered)}/s offered` },
    ],
  },
];
