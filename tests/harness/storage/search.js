// The index of the values that events can be found by.

/** @import { Target } from "./rows.js" */

/**
 * @param {Target} target
 * @returns {Promise<number>}
 */
export const countSearchEntries = ({ db }) => db.count("postern.search_terms");

/**
 * Writes relayed events of the default environment from the last hour, spread over 100 tenants. The
 * payload of the `n`th is `{"order":{"id":n}}`, and it is indexed by that number, for its
 * environment and for its tenant.
 *
 * @param {Target} target
 * @param {number} count
 * @param {string} type
 */
export async function seedIndexedEvents({ db }, count, type) {
  const first = (Date.now() - 3_600_000) * 1000;
  const id = `(lpad(to_hex(${first} + n * ${Math.floor(3e9 / count)}::bigint), 14, '0')
               || lpad('', 18, '0'))::uuid`;
  const term =
    "('x' || encode(sha256((length(scope) || ' ' || scope || n)::bytea), 'hex'))::bit(64)::bigint";
  await Promise.all([
    db.query(
      `INSERT INTO postern.events (id, environment, tenant, type, payload)
       SELECT ${id}, 'default', 't' || n % 100, $1, '{"order":{"id":' || n || '}}'
       FROM generate_series(1, ${count}) n`,
      [type],
    ),
    db.query(
      `INSERT INTO postern.search_terms (term, event_id)
       SELECT ${term}, ${id}
       FROM generate_series(1, ${count}) n, unnest(ARRAY['default', 'default/t' || n % 100]) scope`,
    ),
  ]);
}
