// Finds the frozen releases and the builds that are checked against them.

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

import { binary } from "../../harness/index.js";

export const ROOT = fileURLToPath(new URL("../../../", import.meta.url));
export const RELEASES_FOLDER = join(ROOT, "tests/release");

/** The folder that holds this tree's programs. */
export const CURRENT_BIN = dirname(binary("postern"));

/** @param {string} text */
export const linesOf = (text) => text.split("\n").filter(Boolean);

/** @param {string} text A JSON value on each line. */
export const parseLines = (text) => linesOf(text).map((line) => JSON.parse(line));

/** The frozen files of one release. */
export class Release {
  /** @param {string} folder */
  constructor(folder) {
    this.folder = folder;
    this.name = basename(folder);
  }

  path(file) {
    return join(this.folder, file);
  }

  text(file) {
    return readFileSync(this.path(file), "utf8");
  }

  /** An empty file would let every check of it pass, so it is an error. */
  lines(file) {
    const lines = linesOf(this.text(file));
    if (lines.length === 0) throw new Error(`${this.path(file)} is empty`);
    return lines;
  }

  records(file) {
    return this.lines(file).map((line) => JSON.parse(line));
  }

  /** The throwaway keys that open this release's dump. */
  get keys() {
    return JSON.parse(this.text("keys.json"));
  }
}

/** @returns {Release[]} */
export function releases() {
  const found = readdirSync(RELEASES_FOLDER)
    .map((name) => join(RELEASES_FOLDER, name))
    .filter((folder) => existsSync(join(folder, "commit")));
  if (found.length === 0) throw new Error(`${RELEASES_FOLDER} holds no release`);
  return found.map((folder) => new Release(folder));
}

/** @returns {{release: Release, bin: string}} The release that scripts/check-release has built. */
export function releasedBuild() {
  const { POSTERN_RELEASE: name, POSTERN_RELEASE_BIN: bin } = process.env;
  if (!name || !bin) throw new Error("run this file through scripts/check-release");
  return { release: new Release(join(RELEASES_FOLDER, name)), bin };
}
