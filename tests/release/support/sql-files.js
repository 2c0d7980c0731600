// Finds a source tree's SQL by name, wherever its folders are.

import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";

function sqlFiles(root) {
  return ["libs", "services"]
    .flatMap((top) =>
      readdirSync(join(root, top), { recursive: true }).map((path) => join(root, top, path)),
    )
    .filter((path) => path.endsWith(".sql"))
    .map((path) => ({ name: basename(path), sql: readFileSync(path, "utf8") }))
    .sort((a, b) => (a.name < b.name ? -1 : 1));
}

const isMigration = ({ name }) => /^\d/.test(name);

/** @returns {{name: string, sql: string}[]} */
export const migrationsIn = (root) => sqlFiles(root).filter(isMigration);

/** @returns {{name: string, sql: string}[]} */
export const statementsIn = (root) => sqlFiles(root).filter((file) => !isMigration(file));
