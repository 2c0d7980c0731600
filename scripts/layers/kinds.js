// The rule that an endpoint's kind is a conditional only where the kinds are described.

import { codeOf } from "./cpp.js";
import { sqlCode } from "./sql.js";
import { fault, select } from "./tree.js";

/** @import { Faults, File } from "./tree.js" */

const KIND = String.raw`(?<!\w)(?:\w+\.)?kind\b(?:::\w+)?`;
const COMPARES = String.raw`(?:[<>=!]=?|<>|\bis\s+(?:not\s+)?distinct\s+from\b)`;
const SQL_CONDITION = new RegExp(
  String.raw`${KIND}\s*(?:${COMPARES}|(?:not\s+)?(?:in|between)|when)\s*(?:(?:any|all|array)\b|[\s([])*\d|\b\d+\s*${COMPARES}\s*${KIND}`,
  "g",
);

/** @type {(file: File, code: string, pattern: RegExp, home: string) => Faults} */
function* forbid(file, code, pattern, home) {
  for (const found of code.matchAll(pattern)) {
    yield fault(file, found.index, "kind", `"${found[0]}" belongs in ${home}`);
  }
}

/** @type {(tree: File[]) => Faults} */
export function* checkKinds(tree) {
  // A test has to name a kind in order to make an endpoint of it.
  for (const file of select(tree, /^(?!tests\/|libs\/common\/domain\/kinds\/).*\.(cc|h)$/)) {
    const value = /\bEndpoint(?:::|_Kind_|::Kind::)(?:HTTP|PULL|AUDIT_STREAM)\b/g;
    yield* forbid(file, codeOf(file), value, "libs/common/domain/kinds");
  }
  for (const file of select(tree, /^console\/src\/(?!kinds\/).*\.tsx?$/)) {
    // Any use is refused, since the values can also be destructured or imported by another name.
    yield* forbid(file, file.text, /\bEndpoint_Kind\b/g, "console/src/kinds");
  }
  for (const file of select(tree, /^libs\/common\/store\/(?!migrations\/\d).*(?<!\.inc)\.sql$/)) {
    yield* forbid(file, sqlCode(file.text), SQL_CONDITION, "a migration or an .inc.sql fragment");
  }
}
