// The rules on which tables a statement or a fragment may name in its own text.

import { readOwners } from "./owners.js";
import { usesOf } from "./sql.js";
import { fault, select } from "./tree.js";

/** @import { Faults, File } from "./tree.js" */

/**
 * Reads the `-- joins:` list, which may go on in indented comment lines.
 * @type {(file: File) => { tables: string[], offset: number }}
 */
function joinsOf({ text }) {
  const found = /^-- joins:(.*(?:\n-- {3}.*)*)/m.exec(text);
  return { tables: found?.[1].match(/\w+/g) ?? [], offset: found?.index ?? 0 };
}

/** @type {(file: File, owners: Map<string, string>) => Faults} */
function* checkStatement(file, owners) {
  const folder = file.path.split("/").at(-2);
  const joins = joinsOf(file);
  const foreign = usesOf(file.text, owners).filter(({ table }) => owners.get(table) !== folder);
  for (const { table, writes, offset } of foreign) {
    const owner = owners.get(table);
    if (writes) {
      yield fault(file, offset, "foreign-write", `only ${owner} may write or lock ${table}`);
    } else if (!joins.tables.includes(table)) {
      yield fault(
        file,
        offset,
        "unlisted-join",
        `${table} belongs to ${owner}, so list it under "-- joins:"`,
      );
    }
  }
  for (const table of joins.tables) {
    if (foreign.some((use) => use.table === table)) continue;
    yield fault(
      file,
      joins.offset,
      "unused-join",
      `${table} is not another owner's table that this file reads`,
    );
  }
}

/**
 * A numbered migration or a script may touch any table.
 * @type {(tree: File[]) => Faults}
 */
export function* checkStatements(tree) {
  const owners = readOwners(tree);
  for (const file of select(
    tree,
    /^libs\/common\/store\/(?!migrations\/\d).*(?<!\.script)\.sql$/,
  )) {
    yield* checkStatement(file, owners);
  }
}
