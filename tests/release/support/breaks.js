// Helps the tests that break a promise on purpose, to show that its check notices.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";

/** Asserts that each pattern matches one of a check's results. */
export function assertNames(breaks, ...patterns) {
  for (const pattern of patterns) {
    const found = breaks.some((text) => pattern.test(text));
    assert.ok(found, `${pattern} is not among:\n${breaks.join("\n")}`);
  }
}

/** Replaces text, and throws if there was nothing to replace. */
export function doctor(text, from, to) {
  const changed = text.replace(from, to);
  assert.notEqual(changed, text, `found no ${from} to change`);
  return changed;
}

export function doctorFile(path, from, to) {
  writeFileSync(path, doctor(readFileSync(path, "utf8"), from, to));
}
