// Writes the frozen files of a release. Run it through `scripts/check-release --freeze COMMIT`.

import assert from "node:assert/strict";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { run, scoped, startReceiver } from "../../harness/index.js";
import { answer, startForReading } from "../checks/answers.js";
import { CHART, describeChart } from "../checks/chart.js";
import { exportEndpoints, verifyAuditExport } from "../checks/exports.js";
import { describeFlags, readHelp } from "../checks/flags.js";
import { checkFunctions, createHost, describeFunctions } from "../checks/functions.js";
import { describePages, scrapeMetrics } from "../checks/metrics.js";
import { describeMigrations } from "../checks/migrations.js";
import { writeDescriptors } from "../checks/protos.js";
import { checkStatements, joinStatements } from "../checks/statements.js";
import { readTables } from "../checks/tables.js";
import { checkDeliveries, describeDeliveries, finishDeliveries } from "../checks/webhooks.js";
import { restore } from "../support/dump.js";
import { Release, RELEASES_FOLDER } from "../support/releases.js";
import { migrationsIn, statementsIn } from "../support/sql-files.js";
import { fill } from "./fill.js";
import { chooseQuestions } from "./questions.js";

const [commit, source, bin] = process.argv.slice(2);

const readSource = (path) => readFileSync(join(source, path), "utf8");
const write = (release, file, text) => writeFileSync(release.path(file), text);
const writeLines = (release, file, lines) => write(release, file, `${lines.join("\n")}\n`);
const toJson = (records) => records.map((record) => JSON.stringify(record));

async function freezeSource(release) {
  writeLines(release, "commit", [commit]);
  writeLines(release, "migrations.sha256", describeMigrations(migrationsIn(source)));
  write(release, "statements.sql", joinStatements(statementsIn(source)));
  await writeDescriptors(source, release.path("descriptors.binpb"));

  const values = readSource("tests/deploy/everything.yaml");
  const { lines, refusal } = await describeChart(join(source, CHART), values);
  assert.equal(refusal, undefined);
  write(release, "chart-values.yaml", values);
  writeLines(release, "chart.txt", lines);
}

async function freezePrograms(scope, release) {
  writeLines(release, "flags.txt", describeFlags(await readHelp(bin)));
  const metrics = describePages(await scrapeMetrics(scope, bin));
  for (const [, name] of readSource("docs/monitoring.md").matchAll(/^\| `(postern_\w+)`/gm)) {
    assert.ok(metrics.join("\n").includes(` ${name} is a `), `no service served ${name}`);
  }
  writeLines(release, "metrics.txt", metrics);
}

async function freezeDatabase(scope, release) {
  const { db, keys } = await fill(scope, bin);
  for (const { table, rows } of await readTables(db)) {
    assert.ok(rows.length > 0, `fill.js must put a row in ${table}`);
  }
  const { stdout } = await run("pg_dump", ["--schema=postern", "--no-owner", "--inserts", db.url]);
  // The dump is restored without psql, and on other versions of PostgreSQL than this one.
  const portable = stdout
    .replace(/^(--( .*)?|\\(un)?restrict .*|SET transaction_timeout .*)\n/gm, "")
    .replace(/\n{3,}/g, "\n\n");
  writeLines(release, "database.sql", [portable.trim()]);
  writeLines(release, "keys.json", [JSON.stringify(keys, null, 2)]);
}

async function freezeFunctions(scope, release) {
  const { db } = await restore(scope, release);
  const host = await createHost(db);
  writeLines(release, "functions.txt", await describeFunctions(db, host));
  cpSync(new URL("host-calls.sql", import.meta.url), release.path("host-calls.sql"));
  assert.deepEqual(await checkFunctions(release, db, host), []);
  assert.deepEqual(await checkStatements(release, db), []);
}

async function freezeAnswers(scope, release) {
  const postern = await restore(scope, release);
  await startForReading(postern, bin);
  const answers = [];
  for (const question of await chooseQuestions(postern, release)) {
    const answered = await answer(postern, release, question);
    assert.ok(answered.status === 200 || question.caller, JSON.stringify([question, answered]));
    answers.push({ ...question, ...answered });
  }
  writeLines(release, "answers.jsonl", toJson(answers));

  const audit = release.path("audit");
  await postern.cli(bin, ["audit", "export", audit]);
  const verdicts = await verifyAuditExport(scope, bin, audit, release.keys.audit_public_key);
  writeLines(release, "audit-verdicts.jsonl", toJson(verdicts));
  writeLines(release, "endpoints.jsonl", toJson(await exportEndpoints(postern, bin)));
}

async function freezeDeliveries(scope, release) {
  const receiver = await startReceiver(scope);
  const delivered = await finishDeliveries(await restore(scope, release, receiver), bin, receiver);
  const described = describeDeliveries(delivered, release.records("endpoints.jsonl"));
  writeLines(release, "deliveries.jsonl", toJson(described));
  assert.deepEqual(checkDeliveries(release, delivered), []);
}

// The files are copied into the repository only once all of them are written.
await scoped(async (outer) => {
  const release = new Release(outer.directory());
  await freezeSource(release);
  const steps = [freezePrograms, freezeDatabase, freezeFunctions, freezeAnswers, freezeDeliveries];
  for (const step of steps) await scoped((scope) => step(scope, release));
  const folder = join(RELEASES_FOLDER, commit.slice(0, 7));
  cpSync(release.folder, folder, { recursive: true });
  console.log(`Wrote ${folder}`);
});
