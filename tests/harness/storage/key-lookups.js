// How services look API keys up.

import { createHash } from "node:crypto";

import { hold } from "./rows.js";

/** @import { Target } from "./rows.js" */

/**
 * @param {Target} target
 * @returns {Promise<import("pg").Client>} A transaction. Lookups wait until the test ends it.
 */
export const holdUpKeyLookups = ({ db }) => hold(db, "LOCK postern.api_keys");

/**
 * @param {string[]} secrets
 * @returns {(bytes: Buffer) => boolean} Whether bytes on their way to the database ask about any.
 */
export function asksAbout(secrets) {
  const hashes = secrets.map((secret) => createHash("sha256").update(secret).digest());
  const forms = hashes.flatMap((hash) => [hash, hash.toString("hex")]);
  return (bytes) => forms.some((form) => bytes.includes(form));
}
