// Finds the tables that a piece of SQL reads, writes and locks, without a full parser.

import { blank } from "./tree.js";

/** @typedef {{ table: string, writes: boolean, offset: number }} Use A lock counts as a write. */

/**
 * @typedef {object} Query One level of brackets, or one statement outside them all.
 * @property {string} clause The last keyword that began a clause.
 * @property {Query} [parent]
 * @property {boolean} [isSource] It stands in the place of a table.
 * @property {{ use: Use, alias: string }[]} sources What it selects from, at any depth.
 */

// After these words comes a table. The clause is named after the word.
const WRITING = new Set(["into", "update", "delete", "lock", "truncate"]);
const READING = new Set(["from", "join", "using", "table"]);
const ENDING = new Set(
  "select where group order having window limit offset set returning values union intersect except for conflict".split(
    " ",
  ),
);
const SKIPPED = new Set(["only", "lateral"]);

/**
 * Blanks comments, strings and the names of fragments, and leaves a fragment's arguments.
 * @type {(text: string) => string}
 */
export const sqlCode = (text) =>
  text
    .replace(/--.*|\/\*[^]*?\*\/|'[^']*'/g, blank)
    .replace(/\{\{[\w/]+:?/g, (name) => "(_".padEnd(name.length))
    .replaceAll("}}", ") ")
    .toLowerCase();

/**
 * Marks the rows that FOR UPDATE or one of its like locks.
 * @type {(query: Query, rest: string) => void}
 */
function lockRows(query, rest) {
  const found =
    /^for\s+(?:no\s+key\s+|key\s+)?(?:update|share)\b(?:\s+of\s+(\w+(?:\s*,\s*\w+)*))?/.exec(rest);
  if (!found) return;
  const named = found[1]?.split(/\s*,\s*/);
  for (const { use, alias } of query.sources) {
    if (!named || named.includes(alias)) use.writes = true;
  }
}

/** @type {(rest: string) => string | undefined} */
function aliasAt(rest) {
  const word = /^\s*(?:as\s+)?(\w+)/.exec(rest)?.[1];
  const isKeyword = ENDING.has(word) || /^(on|using|join|left|right|full|inner|cross)$/.test(word);
  return isKeyword ? undefined : word;
}

/** @type {(text: string, tables: { has(name: string): boolean }) => Use[]} */
export function usesOf(text, tables) {
  const code = sqlCode(text);
  /** @type {Use[]} */
  const uses = [];
  /** @type {Query} */
  let query = { clause: "", sources: [] };
  let previous = "";
  let expectsTable = false;
  for (const found of code.matchAll(/[@\w."]+|[(),;]/g)) {
    const word = found[0];
    const rest = code.slice(found.index + word.length);
    if (SKIPPED.has(word) || (expectsTable && word === "table")) continue;
    const isSource = expectsTable;
    expectsTable = false;
    if (word === "(") {
      // Brackets in the place of a table hold either a subquery or a join.
      query = { clause: isSource ? "from" : "", sources: [], parent: query, isSource };
      expectsTable = isSource;
    } else if (word === ")" && query.parent) {
      const alias = aliasAt(rest);
      const lifted = query.sources.map((source) => ({ ...source, alias: alias ?? source.alias }));
      if (query.isSource) query.parent.sources.push(...lifted);
      query = query.parent;
    } else if (word === ";") {
      query = { clause: "", sources: [] };
    } else if (word === ",") {
      expectsTable = READING.has(query.clause) || WRITING.has(query.clause);
    } else if (word === "from" && previous === "delete") {
      expectsTable = true;
    } else if (word === "update" && ["for", "key", "do"].includes(previous)) {
      query.clause = "";
    } else if (WRITING.has(word) || (READING.has(word) && previous !== "distinct")) {
      query.clause = word;
      expectsTable = true;
    } else if (ENDING.has(word)) {
      if (word === "for") lockRows(query, word + rest);
      query.clause = "";
    } else if (isSource) {
      const table = word.replaceAll('"', "").split(".").at(-1);
      if (tables.has(table)) {
        const use = { table, writes: WRITING.has(query.clause), offset: found.index };
        uses.push(use);
        query.sources.push({ use, alias: aliasAt(rest) ?? table });
      }
    }
    previous = word;
  }
  return uses;
}
