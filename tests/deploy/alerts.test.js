import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

import { run, suite } from "../harness/index.js";
import { EVERYTHING, fileOf, find, render, source } from "./chart.js";

const RELEASE = { namespace: "hooks", job: "postern-metrics" };
const CHORE = "postern_chore_last_success_timestamp_seconds";
const SEEN = "postern_service_last_seen_timestamp_seconds";
const VIOLATIONS = "postern_schema_violations_total";
const PAID = { environment: "default", type: "invoice.paid" };
const SURVEY = "postern_survey_timestamp_seconds";

/** A series as promtool reads it, with a sample each minute. */
function series(name, values, labels = {}) {
  const pairs = Object.entries({ ...RELEASE, instance: "a", ...labels }).map(
    ([key, text]) => `${key}="${text}"`,
  );
  return { series: `${name}{${pairs.join()}}`, values };
}

/** Two sweepers that read the database, and one that has lost it. */
const SURVEYS = [
  series(SURVEY, "0+60x1600"),
  series(SURVEY, "0+60x1600", { instance: "b" }),
  series(SURVEY, "-999x1600", { instance: "stale" }),
];

/** The first two report `values`. The third, and another release, report far worse. */
const gauge = (name, values, labels) => [
  series(name, values, labels),
  series(name, values, { ...labels, instance: "b" }),
  series(name, "9999x60", { ...labels, instance: "stale" }),
  series(name, "9999x60", { ...labels, namespace: "other" }),
];

/** Each alert is silent at `quiet`, and fires exactly once at `firing`, where `instead` does not. */
const CASES = [
  {
    alert: "PosternOutboxNotDraining",
    input: gauge("postern_outbox_oldest_age_seconds", "0+60x10"),
    quiet: "6m",
    firing: "7m",
    summary: "An event has waited 7m 0s in the outbox.",
  },
  {
    // Scraped every three minutes.
    alert: "PosternOutboxNotDraining",
    surveys: [series(SURVEY, "0 _ _ 180")],
    input: [series("postern_outbox_oldest_age_seconds", "240 _ _ 420")],
    quiet: "3m",
    firing: "5m",
    summary: "An event has waited 7m 0s in the outbox.",
  },
  {
    alert: "PosternSourceDown",
    input: [
      // A short outage, and then a long one.
      ...gauge("postern_source_up", "1 0 0 1 0x9", { source: "billing" }),
      ...gauge("postern_source_up", "1x12", { source: "orders" }),
    ],
    quiet: "6m",
    firing: "7m",
    labels: { source: "billing" },
    summary: "The source billing cannot be drained.",
  },
  {
    alert: "PosternSourceBehind",
    input: [
      ...gauge("postern_source_oldest_age_seconds", "0+60x10", { source: "billing" }),
      ...gauge("postern_source_oldest_age_seconds", "300x10", { source: "orders" }),
    ],
    quiet: "6m",
    firing: "7m",
    labels: { source: "billing" },
    summary: "A row has waited 7m 0s in the source billing.",
  },
  {
    alert: "PosternDeliveriesNotBeingSent",
    input: gauge("postern_queue_oldest_ready_age_seconds", "0+60x10"),
    quiet: "6m",
    firing: "7m",
    summary: "A delivery has been ready to send for 7m 0s.",
  },
  {
    alert: "PosternRetriesOverdue",
    input: gauge("postern_queue_overdue_seconds", "0+60x10"),
    quiet: "6m",
    firing: "7m",
    summary: "A retry is 7m 0s late.",
  },
  {
    alert: "PosternCriticalEndpointBehind",
    input: gauge("postern_critical_oldest_age_seconds", "0+60x10"),
    quiet: "5m",
    firing: "6m",
    summary: "A critical endpoint has been owed a delivery for 6m 0s.",
  },
  {
    alert: "PosternCriticalDeliveriesExhausted",
    input: [series("postern_critical_deliveries_exhausted_total", "0x4 1x9")],
    quiet: "4m",
    firing: "5m",
    summary: "A delivery to a critical endpoint was given up on.",
  },
  {
    alert: "PosternDeliveriesExhausted",
    input: [
      series("postern_deliveries_exhausted_total", "0x4 1x9", { reason: "out_of_attempts" }),
      series("postern_deliveries_exhausted_total", "0+9x9", { reason: "discarded" }),
    ],
    quiet: "4m",
    firing: "5m",
    summary: "Deliveries were given up on in the last hour.",
  },
  {
    alert: "PosternAuditEntriesNotChained",
    input: gauge("postern_audit_outbox_oldest_age_seconds", "0+60x10"),
    quiet: "6m",
    firing: "7m",
    summary: "An audit entry has waited 7m 0s to be chained.",
  },
  {
    alert: "PosternDeadLetters",
    input: gauge("postern_dead_letters", "0 0 1"),
    quiet: "1m",
    firing: "2m",
    summary: "Dead-lettered events that wait for an operator: 1.",
  },
  {
    alert: "PosternCertificatesExpiring",
    input: gauge("postern_endpoint_certificates_expiring", "0 0 2"),
    quiet: "1m",
    firing: "2m",
    summary: "Endpoints whose client certificate ends within 14 days, or has ended: 2.",
  },
  // A type's first violation, and one that comes long after the last.
  ...[
    { values: "_x5 1x9", quiet: "4m", firing: "5m" },
    { values: "1x69 2x9", quiet: "69m", firing: "70m" },
  ].map(({ values, ...times }) => ({
    alert: "PosternSchemaViolations",
    input: [series(VIOLATIONS, values, { ...PAID, mode: "warn" })],
    ...times,
    labels: PAID,
    summary: "Events of the type invoice.paid in default broke its schema in the last hour.",
  })),
  {
    alert: "PosternTransformationsFailing",
    input: [
      series("postern_transformations_total", "0x4 1x9", { outcome: "failed" }),
      series("postern_transformations_total", "0+9x9", { outcome: "cancelled" }),
    ],
    quiet: "4m",
    firing: "5m",
    summary: "Transformations failed in the last hour.",
  },
  {
    alert: "PosternChoreStopped",
    input: [
      series(CHORE, "0x20", { chore: "retries" }),
      series(CHORE, "0+60x20", { chore: "stranded" }),
      series(CHORE, "0x20", { chore: "prune" }),
      series(CHORE, "0x20", { chore: "audit_checkpoints" }),
      series(CHORE, "0x20", { chore: "vacuum" }), // It is switched off.
    ],
    quiet: "15m",
    firing: "16m",
    labels: { chore: "retries" },
    summary: "The chore retries is not succeeding.",
  },
  ...["prune", "audit_checkpoints"].map((chore) => ({
    alert: "PosternChoreStopped",
    input: [series(CHORE, "0x1600", { chore })],
    quiet: "26h",
    firing: "26h11m",
    labels: { chore },
    summary: `The chore ${chore} is not succeeding.`,
  })),
  {
    alert: "PosternServiceMissing",
    input: [series(SEEN, "0x10", { role: "sender" }), series(SEEN, "0+60x10", { role: "relay" })],
    quiet: "5m",
    firing: "6m",
    labels: { role: "sender" },
    summary: "No sender is at work.",
  },
  {
    alert: "PosternDatabaseUnreachable",
    surveys: [],
    input: [series(SURVEY, "0x10"), series(SEEN, "0x10", { role: "sender" })],
    quiet: "4m",
    firing: "6m",
    instead: "PosternServiceMissing",
    summary: "No sweeper has read the database for 6m 0s.",
  },
  {
    alert: "PosternNotReporting",
    surveys: [],
    input: [series(SURVEY, "0x9 stale"), series(SURVEY, "0x60", { namespace: "other" })],
    quiet: "14m",
    firing: "15m",
    summary: "No sweeper reports the state of the queues.",
  },
  {
    alert: "PosternSnapshotHeldOpen",
    input: gauge("postern_oldest_snapshot_age_seconds", "0+60x40"),
    quiet: "31m",
    firing: "32m",
    summary: "A transaction has held back vacuum for 32m 0s.",
  },
  {
    alert: "PosternDatabaseReadOnly",
    input: gauge("postern_database_read_only", "0x4 1x20"),
    quiet: "6m",
    firing: "7m",
    summary: "The database refuses writes.",
  },
  {
    alert: "PosternClocksDisagree",
    input: gauge("postern_database_clock_skew_seconds", "-5x4 -600x20"),
    quiet: "9m",
    firing: "10m",
    summary: "The database's clock is off by 10m 0s.",
  },
  {
    // One failure alone, and then an outage.
    alert: "PosternResolverDown",
    input: [series("postern_sender_resolver_failures_total", "0 1x19 2+5x20")],
    quiet: "6m",
    firing: "28m",
    summary: "A sender's DNS resolver is not answering.",
  },
];

async function renderMonitoring() {
  const objects = await render(...EVERYTHING);
  const { spec } = find(objects, "PrometheusRule", "alerts");
  const [dashboard] = Object.values(find(objects, "ConfigMap", "dashboard").data);
  return { spec, rules: spec.groups.flatMap(({ rules }) => rules), dashboard };
}

suite("monitoring", renderMonitoring, (test) => {
  test("every alert fires when it should, and no sooner", async (t, { spec, rules }) => {
    const named = (list) => new Set(list.map(({ alert }) => alert));
    assert.deepEqual(named(CASES), named(rules));
    const tests = CASES.map((each) => {
      const { alert, surveys = SURVEYS, input, quiet, firing, instead, labels, summary } = each;
      const rule = rules.find((rule) => rule.alert === alert);
      const fired = {
        exp_labels: { ...RELEASE, ...rule.labels, ...labels },
        exp_annotations: { ...rule.annotations, summary },
      };
      const alert_rule_test = [
        { alertname: alert, eval_time: quiet, exp_alerts: [] },
        { alertname: alert, eval_time: firing, exp_alerts: [fired] },
      ];
      if (instead) alert_rule_test.push({ alertname: instead, eval_time: firing, exp_alerts: [] });
      return { interval: "1m", input_series: [...surveys, ...input], alert_rule_test };
    });
    const rule_files = [fileOf(t, JSON.stringify(spec))];
    await run("promtool", ["test", "rules", fileOf(t, JSON.stringify({ rule_files, tests }))]);
  });

  test("every alert links to a runbook that exists", async (t, { rules }) => {
    const page = readFileSync(source("docs/operations.md"), "utf8");
    const links = [...page.matchAll(/^#+ (.*)/gm)].map(([, title]) => {
      const anchor = title.toLowerCase().replaceAll(" ", "-");
      return `https://docs.example/operations.md#${anchor}`;
    });
    for (const { annotations } of rules) {
      assert.ok(links.includes(annotations.runbook_url), annotations.runbook_url);
    }
  });

  test("every query on the dashboard is valid PromQL", async (t, { dashboard }) => {
    const rules = JSON.parse(dashboard)
      .panels.flatMap(({ targets }) => targets)
      .map(({ expr }, i) => ({ record: `q${i}`, expr: expr.replace("$__rate_interval", "1m") }));
    assert.ok(rules.length > 0);
    const file = fileOf(t, JSON.stringify({ groups: [{ name: "panels", rules }] }));
    await run("promtool", ["check", "rules", file]);
  });
});
