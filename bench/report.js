import { ROLES } from "../tests/harness/index.js";
import { ratios } from "./results.js";
import { SCENARIOS } from "./scenarios/index.js";
import { format } from "./scenarios/scenario.js";

/** @typedef {import("./results.js").Result} Result */

const PROCESSES = ["postgres", ...ROLES, "worker", "cli", "link", "nginx", "load"];

/**
 * @param {string[][]} rows The first is the heading.
 * @returns {string} Markdown that also reads well in a terminal.
 */
function table(rows) {
  const widths = rows[0].map((_, i) => Math.max(...rows.map((row) => row[i].length)));
  const [heading, ...lines] = rows.map(
    (row) => `| ${row.map((cell, i) => cell.padEnd(widths[i])).join(" | ")} |`,
  );
  const rule = `|${widths.map((width) => "-".repeat(width + 2)).join("|")}|`;
  return [heading, rule, ...lines].join("\n");
}

/** @param {import("./scenarios/scenario.js").Finding} finding */
function verdict({ target, met }) {
  if (!target) return "";
  if (met === undefined) return "nothing to compare with";
  return met ? "met" : "MISSED";
}

/**
 * @param {import("./scenarios/scenario.js").Finding} finding
 * @param {Result} result
 */
function range({ spread }, { runs }) {
  if (!spread || runs.length < 2) return "";
  const values = Array.isArray(spread) ? spread : runs.map((run) => run[spread]);
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const digits = most >= 100 || values.every(Number.isInteger) ? 0 : 2;
  return `${format(least, digits)}–${format(most, digits)}`;
}

/**
 * @param {Result[]} shown
 * @param {Result[]} known
 */
function findings(shown, known) {
  const rows = shown.flatMap((result) =>
    SCENARIOS.find(({ name }) => name === result.name)
      .judge(result.medians, {
        medians: known.map(({ medians }) => medians),
        ratios: (figure, other) =>
          ratios(
            result,
            figure,
            known.find(({ name }) => name === other),
          ),
      })
      .map((finding, i) => [
        ...(i === 0 ? [result.name, String(result.runs.length)] : ["", ""]),
        finding.figure,
        range(finding, result),
        finding.target ?? "",
        verdict(finding),
      ]),
  );
  return table([["Scenario", "Runs", "Median", "Range", "Target", "Verdict"], ...rows]);
}

/**
 * @param {string} title
 * @param {string} kind How the figures' names begin.
 * @param {string[]} names
 * @param {Result[]} results
 * @returns {string[]} The table, unless it would be empty.
 */
function byProcess(title, kind, names, results) {
  const columns = names.filter((name) => results.some((it) => `${kind}.${name}` in it.medians));
  const rows = results
    .map(({ name, medians }) => [
      name,
      ...columns
        .map((column) => medians[`${kind}.${column}`])
        .map((n) => (n >= 0 ? format(n) : "")),
    ])
    .filter((row) => row.slice(1).some(Boolean));
  return rows.length > 0 ? [table([[title, ...columns], ...rows])] : [];
}

/** @param {Result} result */
function withCpuTotal(result) {
  const total = PROCESSES.reduce((sum, name) => sum + (result.medians[`cpu.${name}`] ?? 0), 0);
  return total ? { ...result, medians: { ...result.medians, "cpu.total": total } } : result;
}

/** @param {Result["setup"]} setup */
const setupLines = (setup) =>
  Object.entries(setup)
    .map(([name, value]) => `${name}: ${value}`)
    .join("\n");

/**
 * @param {Result[]} shown
 * @param {Result[]} known Those, and earlier ones that they may be compared with.
 * @returns {string}
 */
export function report(shown, known) {
  const latest = shown.map(({ started }) => started).reduce((a, b) => (a > b ? a : b));
  const earlier = known.filter(({ started }) => started !== latest).map(({ name }) => name);
  return [
    findings(shown, known),
    ...byProcess(
      "CPU µs a delivery",
      "cpu",
      [...PROCESSES, "total", "unused"],
      shown.map(withCpuTotal),
    ),
    ...byProcess("Peak resident MB", "memory", PROCESSES, shown),
    ...new Set(shown.map(({ setup }) => setupLines(setup))),
    ...(earlier.length > 0 ? [`Saved by earlier commands: ${earlier.join(", ")}.`] : []),
  ].join("\n\n");
}
