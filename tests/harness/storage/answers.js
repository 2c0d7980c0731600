// The answers that are kept for calls with an idempotency key. These cover every environment.

import { mustFind } from "./rows.js";

/** @import { Target } from "./rows.js" */

/**
 * @param {Target} target
 * @returns {Promise<number>} How many are kept, with the calls that have none yet.
 */
export const countAnswers = ({ db }) => db.count("postern.answers");

/**
 * @param {Target} target
 * @returns {Promise<number>} How many calls have taken their key in the last minute, and have no
 *   answer yet.
 */
export const countUnanswered = ({ db }) =>
  db.count("postern.answers WHERE answer IS NULL AND began_at > now() - interval '1 minute'");

/**
 * Makes every call so far older by `interval`.
 *
 * @param {Target} target
 * @param {string} interval
 */
export const ageAnswers = ({ db }, interval) =>
  mustFind(db.query("UPDATE postern.answers SET began_at = began_at - $1::interval", [interval]));

/** @param {Target} target */
export const forgetAnswers = ({ db }) => db.query("DELETE FROM postern.answers");

/**
 * Lets calls take effect but not keep their answers, as if their service had died in between.
 *
 * @param {Target} target
 * @returns {Promise<() => Promise<unknown>>} Undoes that.
 */
export async function loseAnswers({ db }) {
  await db.query(
    "ALTER TABLE postern.answers ADD CONSTRAINT lost CHECK (answer IS NULL) NOT VALID",
  );
  return () => db.query("ALTER TABLE postern.answers DROP CONSTRAINT lost");
}
