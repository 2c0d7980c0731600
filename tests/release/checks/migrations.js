// A released migration is never edited, removed or given a rival for its number.

import { createHash } from "node:crypto";

const checksum = (sql) => createHash("sha256").update(sql).digest("hex");

/** @returns {string[]} Lines in the format of sha256sum. */
export const describeMigrations = (migrations) =>
  migrations.map(({ name, sql }) => `${checksum(sql)}  ${name}`);

/**
 * @param {import("../support/releases.js").Release} release
 * @param {{name: string, sql: string}[]} migrations
 */
export function checkMigrations(release, migrations) {
  const released = new Map(
    release.lines("migrations.sha256").map((it) => it.split("  ").reverse()),
  );
  const last = Math.max(...[...released.keys()].map((name) => parseInt(name, 10)));
  const breaks = [];
  for (const [name, sum] of released) {
    const found = migrations.filter((migration) => migration.name === name);
    if (found.length === 0) breaks.push(`${name} is missing`);
    if (found.some(({ sql }) => checksum(sql) !== sum)) breaks.push(`${name} was edited`);
  }
  for (const { name } of migrations) {
    if (!released.has(name) && parseInt(name, 10) <= last) {
      breaks.push(`${name} is new, but is not numbered after the released migrations`);
    }
  }
  return breaks;
}
