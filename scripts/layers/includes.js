// The rules on what a C++ file may include.

import { posix } from "node:path";

import { includesOf, placeOf, productCpp } from "./cpp.js";
import { fault, select, STORE } from "./tree.js";

/** @import { Faults, File } from "./tree.js" */

const LIBRARIES = ["platform", "domain", "store", "gateway"];

const BANS = [
  {
    rule: "domain-io",
    from: /^libs\/common\/domain\//,
    to: /^libs\/common\/platform\/(db|http|rpc|service|loop|metrics)\//,
    why: "the domain does no I/O",
  },
  {
    rule: "platform-protos",
    from: /^libs\/common\/platform\//,
    to: /^postern\//,
    why: "the platform knows nothing of webhooks",
  },
  {
    rule: "sender-trust",
    from: /^services\/sender\//,
    to: /^libs\/common\/(gateway|store|platform\/db|domain\/(wire|kinds))\//,
    why: "the sender reaches neither the database nor a signing key",
  },
];

/** @type {(from: string, to: string) => boolean} */
function mayInclude(from, to) {
  const below = LIBRARIES.includes(from) ? LIBRARIES.slice(0, LIBRARIES.indexOf(from)) : LIBRARIES;
  return from === to || below.includes(to);
}

/** @type {(file: File) => Faults} */
function* checkDirection(file) {
  const from = placeOf(file.path)?.layer;
  if (!from) return yield fault(file, 0, "layer-order", "this file is in no layer");
  for (const { target, offset } of includesOf(file)) {
    const to = placeOf(target)?.layer ?? /^(libs|services|tests|bench)\//.exec(target)?.[0];
    if (to && !mayInclude(from, to)) {
      yield fault(file, offset, "layer-order", `${from} may not include ${target}`);
    }
  }
}

/** @type {(file: File) => Faults} */
function* checkBans(file) {
  const bans = BANS.filter(({ from }) => from.test(file.path));
  for (const { target, offset } of includesOf(file)) {
    for (const { rule, to, why } of bans) {
      if (to.test(target)) yield fault(file, offset, rule, `${why}, so it may not use ${target}`);
    }
  }
}

/**
 * Only the test that prepares every statement needs "statements.h", which includes each "sql.h".
 * @type {(file: File) => Faults}
 */
function* checkSqlHeaders(file) {
  for (const { target, offset } of includesOf(file)) {
    const isForeign =
      posix.basename(target) === "sql.h" && posix.dirname(target) !== posix.dirname(file.path);
    if (isForeign && target.startsWith(STORE)) {
      yield fault(file, offset, "private-sql", `only its own folder may include ${target}`);
    } else if (target === `${STORE}statements.h` && !file.path.startsWith("tests/")) {
      yield fault(file, offset, "private-sql", `only tests may include ${target}`);
    }
  }
}

/** @type {(tree: File[]) => Faults} */
export function* checkIncludes(tree) {
  for (const file of productCpp(tree)) {
    yield* checkDirection(file);
    yield* checkBans(file);
  }
  for (const file of select(tree, /\.(cc|h)$/)) yield* checkSqlHeaders(file);
}
