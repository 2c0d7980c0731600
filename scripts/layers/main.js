// Prints each place where a tree breaks a rule, as FILE:LINE: RULE: MESSAGE.

import { fileURLToPath } from "node:url";

import { checkCycles } from "./cycles.js";
import { checkIncludes } from "./includes.js";
import { checkKinds } from "./kinds.js";
import { checkNamespaces, checkTypeNames } from "./namespaces.js";
import { checkOwners } from "./owners.js";
import { checkStatements } from "./statements.js";
import { checkStraySql } from "./stray-sql.js";
import { readTree } from "./tree.js";

const CHECKS = [
  checkIncludes,
  checkCycles,
  checkNamespaces,
  checkTypeNames,
  checkOwners,
  checkStatements,
  checkStraySql,
  checkKinds,
];

const tree = readTree(process.argv[2] ?? fileURLToPath(new URL("../..", import.meta.url)));
for (const check of CHECKS) {
  for (const { path, line, rule, message } of check(tree)) {
    console.error(`${path}:${line}: ${rule}: ${message}`);
    process.exitCode = 1;
  }
}
