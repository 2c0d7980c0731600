import assert from "node:assert/strict";
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";

import { binary, Process, run, test } from "../harness/index.js";
import { ALL_RELAYED_SQL } from "../harness/storage/index.js";
import { source } from "../sdk/sdks.js";

// A reader takes long enough over a paragraph for the relay to catch up. Then a mark ends the step.
const PAUSE = `
until [[ $(psql "$POSTERN_DATABASE_URL" -Atc '${ALL_RELAYED_SQL}') == t ]]; do
  sleep 0.05
done
printf '\\0'
`;

/** Matches whole lines, in which an ellipsis stands for anything. */
function like(sample) {
  const literal = sample.trimEnd().replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
  return new RegExp(`^${literal.replaceAll("…", ".*")}$`, "m");
}

test("every command in docs/integrating.md works, and prints what the page shows", async (t) => {
  const page = readFileSync(source("docs/integrating.md"), "utf8");
  const steps = [...page.matchAll(/^```sh\n(.*?)^```\n(?:\n```text\n(.*?)^```)?/gms)];
  assert.equal(steps.filter(([, , shown]) => shown).length, page.match(/^```text/gm).length);

  const home = t.directory();
  mkdirSync(join(home, "build"));
  symlinkSync(dirname(binary("postern")), join(home, "build/bin"));
  const options = { cwd: home, env: { HOME: home } };
  const dev = new Process(binary("postern"), ["dev", "--random-ports"], options);
  t.after(() => dev.stop());
  t.onFailure(() => dev.tail());
  await dev.logged(/Postern is ready/);

  // Without the option, psql succeeds whatever becomes of its statements.
  const strict = 'psql() { command psql --set=ON_ERROR_STOP=1 "$@"; }\n';
  const script = strict + steps.map(([, commands]) => commands + PAUSE).join("");
  const { stdout } = await run("bash", ["-euo", "pipefail", "-c", script], options);
  const printed = stdout.split("\0");
  for (const [i, [, , shown]] of steps.entries()) if (shown) assert.match(printed[i], like(shown));
});

test("the code that the docs show is in the examples, which are run", async () => {
  const squeezed = (text) => text.replace(/\s+/g, " ");
  const list = ["ls-files", "--cached", "--others", "--exclude-standard", "examples"];
  const { stdout } = await run("git", list, { cwd: source("") });
  const paths = stdout.match(/^.*\.(py|js|go)$/gm);
  const examples = paths.map((path) => squeezed(readFileSync(source(path), "utf8")));

  for (const page of ["docs/integrating.md", "docs/sdks.md"]) {
    const text = readFileSync(source(page), "utf8");
    for (const [, code] of text.matchAll(/^```(?:python|js|go)\n(.*?)\n```/gms)) {
      const found = examples.some((example) => example.includes(squeezed(code)));
      assert.ok(found, `no example has this code of ${page}:\n${code}`);
    }
  }
});
