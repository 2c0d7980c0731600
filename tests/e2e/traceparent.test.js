// A host passes on whatever `traceparent` its own caller sent.

import assert from "node:assert/strict";

import { post } from "./http-support.js";
import { sharing } from "./support.js";

const [TRACE, SPAN] = ["4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"];
const IDS = `${TRACE}-${SPAN}`;
const SAMPLED = `00-${IDS}-01`;

const SENT_AS = [
  [SAMPLED, SAMPLED],
  [`00-${IDS}-00`, `00-${IDS}-00`],
  [`00-${IDS}-03`, `00-${IDS}-03`],
  [` \t${SAMPLED}\t `, SAMPLED],
  [`01-${IDS}-01`, SAMPLED],
  [`cc-${IDS}-ff-what-the-future-holds`, SAMPLED],
  [`fe-${IDS}-0a-`, `00-${IDS}-00`],
];

const DROPPED = [
  " ",
  "00-nonsense",
  "é".repeat(55),
  "0".repeat(10_000),
  SAMPLED.slice(0, -1),
  SAMPLED.toUpperCase(),
  SAMPLED.replaceAll("-", "_"),
  `${SAMPLED}-tail`,
  `${SAMPLED},${SAMPLED}`,
  `${SAMPLED}\r\nx: y`,
  `ff-${IDS}-01`,
  `0g-${IDS}-01`,
  `01-${IDS}-01.tail`,
  `00-${"0".repeat(32)}-${SPAN}-01`,
  `00-${TRACE}-${"0".repeat(16)}-01`,
];

const EVENT = { type: "a", payload: "{}" };

const DOORS = {
  SQL: (site, traceparent) => site.emit({ traceparent }),
  "SQL with channels": (site, traceparent) => site.emit({ traceparent, channels: ["web"] }),
  RPC: async (site, traceparent) => (await site.api.emit({ ...EVENT, traceparent })).event_id,
  HTTP: async (site, traceparent) =>
    (await post(site, "emit", { ...EVENT, traceparent })).json.eventId,
};

sharing("traceparent", {}, (test) => {
  for (const [door, emit] of Object.entries(DOORS)) {
    test(`${door} sends on a valid one as version 00, and drops any other but not its event`, async (site) => {
      const hook = await site.hook();
      const expected = new Map([...SENT_AS, ...DROPPED.map((given) => [given, undefined])]);
      const given = new Map();
      for (const traceparent of expected.keys()) {
        const id = await emit(site, traceparent);
        assert.match(`${id}`, /^evt_/, `refused ${traceparent}`);
        given.set(id, traceparent);
      }
      const sent = (await hook.received(expected.size)).map(({ json, headers }) => [
        given.get(json.event_id),
        headers.traceparent,
      ]);
      assert.deepEqual(new Map(sent), expected);
    });
  }
});
