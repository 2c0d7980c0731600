// The rule that every table has exactly one owner among the store's folders.

import { sqlCode } from "./sql.js";
import { fault, select, STORE } from "./tree.js";

/** @import { Faults, File } from "./tree.js" */

/** @typedef {{ table: string, file: File, offset: number }} Mention */

const OWNERS = `${STORE}owners.txt`;

/**
 * The tables that the migrations create, and the one that the migrator creates for itself.
 * @type {(tree: File[]) => Mention[]}
 */
function createdTables(tree) {
  const create =
    /\bcreate\s+(?:unlogged\s+)?table\s+(?:if\s+not\s+exists\s+)?(?:"@schema"\.)?"?(\w+)/gi;
  return select(tree, /^libs\/common\/store\/migrations\/.*\.sql$/).flatMap((file) =>
    [...sqlCode(file.text).matchAll(create)].map((found) => ({
      table: found[1],
      file,
      offset: found.index,
    })),
  );
}

/** @type {(tree: File[]) => (Mention & { folder: string })[]} */
function claimedTables(tree) {
  const file = tree.find(({ path }) => path === OWNERS);
  if (!file) throw new Error(`${OWNERS} is missing`);
  return [...file.text.matchAll(/^(\w+):(.*)/gm)].flatMap((line) =>
    (line[2].match(/\w+/g) ?? []).map((table) => ({
      table,
      folder: line[1],
      file,
      offset: line.index,
    })),
  );
}

/**
 * Maps each table to the folder that first claims it.
 * @type {(tree: File[]) => Map<string, string>}
 */
export function readOwners(tree) {
  return new Map(
    claimedTables(tree)
      .reverse()
      .map(({ table, folder }) => [table, folder]),
  );
}

/** @type {(tree: File[]) => Faults} */
export function* checkOwners(tree) {
  const created = createdTables(tree);
  const owners = new Map();
  for (const { table, folder, file, offset } of claimedTables(tree)) {
    if (owners.has(table)) {
      yield fault(file, offset, "table-owner", `${table} already belongs to ${owners.get(table)}`);
    } else if (!created.some((other) => other.table === table)) {
      yield fault(file, offset, "table-owner", `no migration creates ${table}`);
    } else if (!tree.some(({ path }) => path.startsWith(`${STORE}${folder}/`))) {
      yield fault(file, offset, "table-owner", `the store has no folder ${folder}`);
    }
    owners.set(table, folder);
  }
  for (const { table, file, offset } of created) {
    if (!owners.has(table))
      yield fault(file, offset, "table-owner", `${table} is not in ${OWNERS}`);
  }
}
