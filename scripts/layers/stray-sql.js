// The rules that keep the names of tables inside the store and the tests' storage harness.

import { productCpp, stringsOf } from "./cpp.js";
import { readOwners } from "./owners.js";
import { fault, select, STORE } from "./tree.js";

/** @import { Faults, File } from "./tree.js" */

/**
 * The SQL under deploy, examples and tests is for an operator, a host or a test to run.
 * @type {(tree: File[]) => Faults}
 */
function* checkSqlFiles(tree) {
  for (const file of select(tree, /^(?!deploy\/|examples\/|tests\/).*\.sql$/)) {
    if (/^libs\/common\/store\/\w+\/[^/]+$/.test(file.path)) continue;
    yield fault(file, 0, "sql-file", `this belongs in its owner's folder of ${STORE}`);
  }
}

/**
 * Many tables have ordinary words for names, and "from events" can be part of a message. So
 * keywords in lower case count only in a string that begins as a statement does.
 * @type {(tree: File[], table: string) => Faults}
 */
function* checkCpp(tree, table) {
  const keyword = "FROM|JOIN|INTO|UPDATE|TABLE|LOCK|TRUNCATE|VACUUM|ANALYZE|COPY";
  const use = String.raw`\b(?:${keyword})\s+(?:ONLY\s+)?(?:\S*\.)?"?${table}\b`;
  const statement = /^\s*(select\s|insert\s+into\s|delete\s+from\s|update\s+\S+\s+set\s)/i;
  for (const file of productCpp(tree).filter(({ path }) => !path.startsWith(STORE))) {
    for (const { value, offset } of stringsOf(file)) {
      const found = new RegExp(use, statement.test(value) ? "i" : "").exec(value);
      if (found)
        yield fault(file, offset, "inline-sql", `only the store may name ${found[1]} in SQL`);
    }
  }
}

/**
 * A name with a parenthesis after it is a method of the harness, unless INSERT INTO comes before.
 * @type {(tree: File[], table: string) => Faults}
 */
function* checkTests(tree, table) {
  const use = new RegExp(
    String.raw`\bpostern\.${table}\b(?!\()|(?<=INTO )postern\.${table}\(`,
    "g",
  );
  for (const file of select(
    tree,
    /^(?!tests\/(harness\/storage|release)\/)(tests|bench)\/.*\.js$/,
  )) {
    for (const found of file.text.matchAll(use)) {
      yield fault(
        file,
        found.index,
        "test-table",
        `reach ${found[1] ?? found[2]} through tests/harness/storage`,
      );
    }
  }
}

/** @type {(tree: File[]) => Faults} */
export function* checkStraySql(tree) {
  const table = `(${[...readOwners(tree).keys()].join("|")})`;
  yield* checkSqlFiles(tree);
  yield* checkCpp(tree, table);
  yield* checkTests(tree, table);
}
