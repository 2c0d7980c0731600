// API keys, portal links and nonces.

import { mustFind } from "./rows.js";

/** @import { Target } from "./rows.js" */

/** @param {string} id */
const storedKeyId = (id) => BigInt(`0x${id.slice("key_".length)}`);

/**
 * @param {Target} target
 * @returns {Promise<number>} How many keys of any environment have not been revoked.
 */
export const countLiveKeys = ({ db }) => db.count("postern.api_keys WHERE revoked_at IS NULL");

/**
 * Makes a key's revocation older by `interval`.
 *
 * @param {Target} target
 * @param {string} id
 * @param {string} interval
 */
export const ageRevocation = ({ db }, id, interval) =>
  mustFind(
    db.query("UPDATE postern.api_keys SET revoked_at = revoked_at - $2::interval WHERE id = $1", [
      storedKeyId(id),
      interval,
    ]),
  );

/**
 * Makes it look as if a key or a portal link had expired `interval` ago.
 *
 * @param {Target} target
 * @param {string} id
 * @param {string} interval
 */
export const expireKey = ({ db }, id, interval) =>
  mustFind(
    db.query("UPDATE postern.api_keys SET expires_at = now() - $2::interval WHERE id = $1", [
      storedKeyId(id),
      interval,
    ]),
  );

/**
 * Makes it look as if a nonce had been accepted `interval` ago.
 *
 * @param {Target} target
 * @param {string} nonce
 * @param {string} interval
 */
export const ageNonce = ({ db }, nonce, interval) =>
  mustFind(
    db.query("UPDATE postern.nonces SET accepted_at = now() - $2::interval WHERE nonce = $1", [
      nonce,
      interval,
    ]),
  );
