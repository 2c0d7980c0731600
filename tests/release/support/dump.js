// Restores a release's dump. SQL that names tables runs before the migration, where the tables are
// the release's own and so can never change.

import { createDatabase } from "../../harness/index.js";
import { Installation } from "./installation.js";

/** Every URL in the frozen files begins with this. The name is reserved, so it reaches nothing. */
export const FROZEN_ORIGIN = "https://receiver.invalid";

/** @param {{url: string}} receiver */
export const originOf = ({ url }) => new URL(url).origin;

/**
 * @param {import("../../harness/scope.js").Scope} scope
 * @param {import("./releases.js").Release} release
 * @param {{url: string}} [receiver] Where its endpoints should point. Senders need this.
 * @returns {Promise<Installation>} It is neither migrated nor running.
 */
export async function restore(scope, release, receiver) {
  const db = await createDatabase(scope);
  await (await db.connect()).query(release.text("database.sql"));
  if (receiver) await moveEndpoints(db, FROZEN_ORIGIN, originOf(receiver));
  return new Installation(scope, db, release.keys.settings);
}

/** Restores a dump, and migrates it with the programs in `bin`. */
export async function upgrade(scope, release, bin, receiver) {
  const postern = await restore(scope, release, receiver);
  await postern.cli(bin, ["migrate"]);
  return postern;
}

/** Changes the origin in every endpoint's URL. */
export async function moveEndpoints(db, from, to) {
  await db.query("UPDATE postern.endpoints SET url = replace(url, $1, $2)", [from, to]);
}
