// The files that the rules read, and the way in which a rule reports.

import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** @typedef {{ path: string, text: string }} File The path is relative to the tree's root. */
/** @typedef {{ path: string, line: number, rule: string, message: string }} Fault */
/** @typedef {Generator<Fault>} Faults */

export const STORE = "libs/common/store/";

/**
 * Reads the sources that git tracks, and the new ones that it does not ignore.
 * @param {string} root
 * @returns {File[]}
 */
export function readTree(root) {
  const list = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"];
  const paths = execFileSync("git", list, { cwd: root, encoding: "utf8" }).split("\0");
  return [...new Set(paths)]
    .filter((path) => /\.(cc|h|sql|js|tsx?|txt)$/.test(path) && existsSync(join(root, path)))
    .sort()
    .map((path) => ({ path, text: readFileSync(join(root, path), "utf8") }));
}

/** @type {(tree: File[], paths: RegExp) => File[]} */
export const select = (tree, paths) => tree.filter(({ path }) => paths.test(path));

/** @type {(file: File, offset: number, rule: string, message: string) => Fault} */
export function fault({ path, text }, offset, rule, message) {
  return { path, line: text.slice(0, offset).split("\n").length, rule, message };
}

/**
 * Turns text into spaces, so that what follows keeps its offset and its line.
 * @type {(text: string) => string}
 */
export const blank = (text) => text.replace(/[^\n]/g, " ");
