import { renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/**
 * Replaces a file at one stroke, so that nobody reads half of it.
 *
 * @param {string} path
 * @param {string} content
 */
export function replaceFile(path, content) {
  writeFileSync(`${path}.new`, content);
  renameSync(`${path}.new`, path);
}

/** The file that the setting `sources` names. */
export class SourcesFile {
  /** @type {Map<string, object>} */
  #entries = new Map();

  /**
   * @param {import("./scope.js").Scope} scope
   * @param {{entry: {name: string}}[]} sources
   */
  constructor(scope, ...sources) {
    this.path = join(scope.directory(), "sources.json");
    this.list(...sources);
  }

  /** @param {{entry: {name: string}}[]} sources To add, or to list as they are now. */
  list(...sources) {
    for (const { entry } of sources) this.#entries.set(entry.name, entry);
    replaceFile(this.path, JSON.stringify([...this.#entries.values()]));
  }

  /** @param {{entry: {name: string}}} source */
  remove({ entry }) {
    this.#entries.delete(entry.name);
    this.list();
  }
}
