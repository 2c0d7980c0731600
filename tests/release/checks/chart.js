// The released Helm values keep their names, types, defaults and effect, and an upgrade finds the
// objects that the release installed.

import { readFileSync } from "node:fs";
import { join } from "node:path";

import { parse, parseAllDocuments } from "yaml";

import { run } from "../../harness/index.js";
import { missing } from "../support/compare.js";

export const CHART = "deploy/helm/postern";

const isMap = (value) => value?.constructor === Object;

/** @returns {[string[], unknown][]} The path and the value of everything that is not a map. */
const leavesOf = (value, path = []) =>
  isMap(value)
    ? Object.entries(value).flatMap(([name, it]) => leavesOf(it, [...path, name]))
    : [[path, value]];

function describeSchema(root, node = root, path = "") {
  if (node.$ref) return describeSchema(root, root.definitions[node.$ref.split("/").at(-1)], path);
  if (node.properties) {
    return Object.entries(node.properties).flatMap(([name, child]) =>
      describeSchema(root, child, path ? `${path}.${name}` : name),
    );
  }
  const accepted = node.enum?.map((it) => JSON.stringify(it)) ?? [node.type ?? "a value"].flat();
  return accepted.map((it) => `${path} takes ${it}`);
}

// Requests and limits are left out, since they follow what the programs need.
const describeDefaults = (values) =>
  leavesOf(values)
    .filter(([path]) => !path.includes("resources"))
    .map(([path, value]) => `${path.join(".")} defaults to ${JSON.stringify(value)}`);

/** A Deployment's selector cannot be changed by an upgrade. */
const describeObjects = (manifests) =>
  parseAllDocuments(manifests)
    .map((document) => document.toJS())
    .filter(Boolean)
    .map(({ kind, metadata, spec }) => {
      const selector = kind === "Deployment" ? ` selecting ${JSON.stringify(spec.selector)}` : "";
      return `installs ${kind} ${metadata.name}${selector}`;
    });

const render = (chart, values) =>
  run("helm", ["template", "postern", chart, "--values", "-"], {
    input: JSON.stringify(values),
    check: false,
  });

// The schema can go on accepting a value that no template reads. A value is in use if the chart
// renders differently, or refuses to, without it.
async function describeUse(chart, values, manifests) {
  const lines = [];
  for (const [path] of leavesOf(values)) {
    const fewer = structuredClone(values);
    delete path.slice(0, -1).reduce((map, name) => map[name], fewer)[path.at(-1)];
    if ((await render(chart, fewer)).stdout !== manifests) lines.push(`uses ${path.join(".")}`);
  }
  return lines;
}

/**
 * @param {string} chart Its folder.
 * @param {string} valuesText Values that turn every option on.
 * @returns {Promise<{lines: string[], refusal?: string}>}
 */
export async function describeChart(chart, valuesText) {
  const read = (file) => readFileSync(join(chart, file), "utf8");
  const defaults = parse(read("values.yaml"));
  const lines = [
    ...describeSchema(JSON.parse(read("values.schema.json"))),
    ...describeDefaults(defaults),
  ];
  const values = parse(valuesText);
  const { code, stdout, stderr } = await render(chart, values);
  if (code !== 0) return { lines, refusal: stderr.trim() };
  lines.push(...describeObjects(stdout), ...(await describeUse(chart, values, stdout)));
  return { lines };
}

/**
 * @param {import("../support/releases.js").Release} release
 * @param {string} chart
 */
export async function checkChart(release, chart) {
  const { lines, refusal } = await describeChart(chart, release.text("chart-values.yaml"));
  if (refusal !== undefined) return [`the chart refuses the released values: ${refusal}`];
  return missing(release.lines("chart.txt"), lines);
}
