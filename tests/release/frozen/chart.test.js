import assert from "node:assert/strict";
import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";

import { test } from "../../harness/index.js";
import { CHART, checkChart } from "../checks/chart.js";
import { assertNames, doctorFile } from "../support/breaks.js";
import { releases, ROOT } from "../support/releases.js";

function copyChart(t) {
  const chart = t.directory();
  cpSync(join(ROOT, CHART), chart, { recursive: true });
  return chart;
}

for (const release of releases()) {
  test(`${release.name}: its Helm values are all still there, and still used`, async () => {
    assert.deepEqual(await checkChart(release, join(ROOT, CHART)), []);
  });

  test(`${release.name}: a Helm value that is lost, changed or ignored is named`, async (t) => {
    const chart = copyChart(t);
    doctorFile(join(chart, "values.schema.json"), '"retain_nonces"', '"keep_nonces"');
    doctorFile(join(chart, "values.yaml"), "keys: postern-keys", "keys: postern-secrets");
    rmSync(join(chart, "templates/disruption-budgets.yaml"));
    assertNames(
      await checkChart(release, chart),
      /missing: settings.retain_nonces takes string/,
      /missing: secrets.keys defaults to "postern-keys"/,
      /missing: uses disruptionBudget.maxUnavailable/,
      /missing: installs PodDisruptionBudget postern-relay/,
    );
  });

  test(`${release.name}: a chart that refuses the released values is named`, async (t) => {
    const chart = copyChart(t);
    doctorFile(join(chart, "values.schema.json"), '"pullSecrets"', '"imagePullSecrets"');
    assertNames(await checkChart(release, chart), /refuses the released values[^]*pullSecrets/);
  });
}
