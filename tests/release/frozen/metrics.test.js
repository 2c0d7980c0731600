import assert from "node:assert/strict";

import { scoped, test } from "../../harness/index.js";
import { checkMetrics, scrapeMetrics } from "../checks/metrics.js";
import { assertNames, doctor } from "../support/breaks.js";
import { CURRENT_BIN, releases } from "../support/releases.js";

const pages = await scoped((scope) => scrapeMetrics(scope, CURRENT_BIN));

for (const release of releases()) {
  test(`${release.name}: its metrics are all still there, with their labels`, async () => {
    assert.deepEqual(checkMetrics(release, pages), []);
  });

  test(`${release.name}: a lost metric, type, label or label value is named`, async () => {
    const changed = { ...pages };
    const change = (role, from, to) => (changed[role] = doctor(changed[role], from, to));
    change("sweeper", /postern_holds/g, "postern_held_scopes");
    change("sweeper", /state="backing_off"/g, 'state="waiting"');
    change("admin", /method=/g, "rpc=");
    change("relay", "postern_relay_events_total counter", "postern_relay_events_total gauge");
    assertNames(
      checkMetrics(release, changed),
      /sweeper postern_holds is a gauge/,
      /sweeper postern_queue_deliveries has state=backing_off/,
      /admin postern_rpc_duration_seconds has method/,
      /relay postern_relay_events_total is a counter/,
    );
  });
}
