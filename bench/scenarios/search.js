// Times run from the call of ListEvents to its answer.

import { randomInt } from "node:crypto";

import { seedIndexedEvents } from "../../tests/harness/storage/index.js";
import { PosternTrial } from "../postern.js";
import { format, HUNDRED, median } from "./scenario.js";

const EVENTS = 3_000_000;
const SEARCHES = 200;
const TYPE = "order.placed";

/** @type {import("./scenario.js").Scenario} */
export const SEARCH = {
  name: "search",
  title: "Finding an indexed value among 3,000,000 events",
  async run(scope, rig) {
    const count = rig.scaled(EVENTS);
    const trial = await PosternTrial.start(scope, rig, {
      ...HUNDRED,
      name: "search",
      async add(postern) {
        await postern.api.setType({ type: { name: TYPE, search: ["/order/id"] } });
        await seedIndexedEvents(postern, count, TYPE);
      },
    });
    const { api } = trial.postern;
    // The first call also connects.
    await api.listTypes();

    /** @type {number[]} */
    const times = [];
    const { figures } = await trial.measure(async () => {
      for (let i = 0; i < SEARCHES; i++) {
        // Every second search is for a value that no event has.
        const wanted = i % 2;
        const value = String(1 + randomInt(count) + (wanted ? 0 : count));
        const start = performance.now();
        const { events, next_page_token } = await api.listEvents({ value });
        times.push(performance.now() - start);
        if (events.length !== wanted || next_page_token)
          throw new Error(`one call for ${value} found ${events.length} events, or did not finish`);
      }
    });
    return { p50: median(times), worst: Math.max(...times), ...figures };
  },
  judge: ({ p50, worst }) => [
    {
      figure: `p50 ${format(p50, 1)} ms, worst ${format(worst, 1)} ms`,
      spread: "worst",
      target: "worst < 100 ms",
      met: worst < 100,
    },
  ],
};
