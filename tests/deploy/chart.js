import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

import { parseAllDocuments } from "yaml";

import { binary, run } from "../harness/index.js";

/** @param {string} path From the repository's root. */
export const source = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

export const CHART = source("deploy/helm/postern");

/** Helm's arguments for every option at once. */
export const EVERYTHING = ["--values", source("tests/deploy/everything.yaml")];

/** @param {string} text A stream of YAML documents. */
export function parseObjects(text) {
  return parseAllDocuments(text, { version: "1.1" })
    .map((document) => {
      if (document.errors.length > 0) throw document.errors[0];
      return document.toJS();
    })
    .filter(Boolean);
}

/**
 * @param {import("../harness/scope.js").Scope} scope
 * @param {string} text
 * @returns {string} The path of a new file that holds it.
 */
export function fileOf(scope, text) {
  const path = join(scope.directory(), "file.yaml");
  writeFileSync(path, text);
  return path;
}

/**
 * Renders the release "postern" in the namespace "hooks".
 *
 * @param {string[]} args For helm.
 * @returns {Promise<any[]>}
 */
export async function render(...args) {
  const { stdout } = await run("helm", ["template", "postern", CHART, "-n", "hooks", ...args]);
  return parseObjects(stdout);
}

/**
 * @param {any[]} objects
 * @param {string} kind
 * @param {string} component
 */
export function find(objects, kind, component) {
  const name = `postern-${component}`;
  const found = objects.find((object) => object.kind === kind && object.metadata.name === name);
  if (!found) throw new Error(`there is no ${kind} ${name}`);
  return found;
}

/**
 * @param {Record<string, string>} selector
 * @param {Record<string, string>} labels
 */
export function selects(selector, labels) {
  return Object.entries(selector).every(([name, value]) => labels[name] === value);
}

/**
 * @param {string} program Such as "postern-relay".
 * @returns {Promise<string[]>} The settings that its --help lists, named as in `log_level`.
 */
export async function settingsOf(program) {
  const { stdout } = await run(binary(program), ["--help"]);
  const flags = [...stdout.matchAll(/^ {1,12}--([a-z0-9-]+)/gm)].map(([, flag]) => flag);
  return flags.filter((flag) => flag !== "version").map((flag) => flag.replaceAll("-", "_"));
}
