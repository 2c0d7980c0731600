import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

import {
  binary,
  createSource,
  POSTGRES,
  ROLES,
  run,
  scrape,
  SourcesFile,
  test,
  until,
} from "../harness/index.js";
import { alone } from "./support.js";

// The cells of each table row that begins with code.
function rowsOf(page) {
  const text = readFileSync(new URL(`../../docs/${page}`, import.meta.url), "utf8");
  const rows = text.match(/^\| `.*\|$/gm);
  return rows.map((row) => row.slice(1, -1).split("|").map(plain));
}

const plain = (text) => text.replaceAll("`", "").replace(/\s+/g, " ").trim();
const isFor = (role, services) => services === "all" || services.split(", ").includes(role);

for (const role of ROLES) {
  test(`docs/configuration.md has every setting of the ${role}, as its --help does`, async () => {
    const { stdout } = await run(binary(`postern-${role}`), ["--help"]);
    // Versions of CLI11 differ in how they indent and wrap.
    const options = stdout.split(/^ +--(?=[a-z])/m).slice(1);
    const actual = options.map((option) => plain(option).replace(/^(\S+) TEXT/, "$1"));

    const documented = rowsOf("configuration.md")
      .filter(([, services]) => isFor(role, services))
      .map(([name, , fallback, meaning]) =>
        plain(`${name.replaceAll("_", "-")} ${meaning} ${fallback && `Default: ${fallback}.`}`),
      );
    assert.deepEqual(documented.sort(), actual.filter((text) => !/^version /.test(text)).sort());
  });
}

test("docs/monitoring.md has every metric that a service serves, and no other", async (t) => {
  const source = await createSource(t, POSTGRES);
  const sources = new SourcesFile(t, source).path;
  const site = await alone(t, { settings: { metrics_listen: "127.0.0.1:0", sources } });
  const hook = await site.hook(500, { policy: { max_attempts: 1 } });
  await site.api.setType({ type: { name: "a", schema: "false", schema_mode: "WARN" } });
  await site.api.emit({ type: "a", payload: "{}" });
  await hook.settled(1);
  const hasSource = (samples) => Object.keys(samples).some((name) => name.includes(source.name));
  await until(async () => hasSource(await scrape(site.postern.replicas.sweeper[0])));

  const documented = rowsOf("monitoring.md").filter(([name]) => name.startsWith("postern_"));
  const served = new Set();
  for (const service of site.postern.services) {
    for (const sample of Object.keys(await scrape(service))) {
      const name = sample.replace(/(_bucket|_sum|_count)?(\{.*)?$/, "");
      const [, services = ""] = documented.find((row) => row[0] === name) ?? [];
      assert.ok(isFor(service.role, services), `${name} of the ${service.role}`);
      served.add(name);
    }
  }
  assert.deepEqual([...served].sort(), documented.map(([name]) => name).sort());
});
