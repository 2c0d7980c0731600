// A long history in every table that has one, and the planner's statistics about it.

import { storedEndpointId } from "./rows.js";

/** @import { Target } from "./rows.js" */

/** The tenant that owns the history, and whose name begins those of the tenants that left. */
export const OLD_TENANT = "veteran";

/** The type of its events. */
export const OLD_TYPE = "old.event";

/** A value that a search finds all of its settled events by. */
export const OLD_VALUE = "common";

const DAYS = 25;

/** SQL for when the `n`th of `count` things happened. They are spread over the days until yesterday. */
const timeOf = (count) =>
  `date_trunc('day', now()) - interval '1 day' * (1 + ${DAYS}::float8 * (${count} - n) / ${count})`;

/** SQL for rows `n`, `at` and `event_id`. Each `series` has ids of its own. */
const history = (count, series) => `
  generate_series(1, ${count}) n, LATERAL (SELECT ${timeOf(count)} AS at) moment,
  LATERAL (SELECT (lpad(to_hex((extract(epoch FROM at) * 1e6)::bigint), 14, '0')
                   || lpad('${series}', 18, '0'))::uuid AS event_id) event`;

// Every event has one delivery, which failed once. Half were delivered or exhausted after that, and
// the others wait for a retry that is a day away.
const deliveries = (count, settled, owing) => `
  INSERT INTO events (id, environment, tenant, type, idempotency_key, payload)
  SELECT event_id, 'default', '${OLD_TENANT}', '${OLD_TYPE}', 'key ' || n, '{}' FROM ${history(count, 1)};

  INSERT INTO deliveries (endpoint_id, sequence, event_id, created_at, settled_at, attempts,
                          exhausted_reason, bare_payload, event_id_as_id)
  SELECT ${settled}, n, event_id, at, at, 1, nullif(n % 2, 0), false, false FROM ${history(count, 1)}
  UNION ALL
  SELECT ${owing}, n, event_id, at, NULL, NULL, NULL, false, false FROM ${history(count, 1)};

  INSERT INTO attempts (endpoint_id, sequence, number, duration_ms, started_at, status_code, error, response)
  SELECT ${settled}, n, 1, 1, at, 500, 'HTTP 500', '' FROM ${history(count, 1)};

  INSERT INTO queue (stage, endpoint_id, sequence, event_id, token, queued_at, due_at, expires_at, attempts,
                     payload_bytes, bare_payload, event_id_as_id, redacted, own)
  SELECT 'waiting', ${owing}, n, event_id, 0, at, now() + '1 day', now() + '2 days', 1,
         2, false, false, false, false
  FROM ${history(count, 1)};

  UPDATE lanes SET owed = ${count} WHERE endpoint_id = ${owing};
  INSERT INTO sequences (endpoint_id, last) VALUES (${settled}, ${count}), (${owing}, ${count})
  ON CONFLICT (endpoint_id) DO UPDATE SET last = excluded.last`;

const scheduledEvents = (count) => `
  INSERT INTO events (id, environment, tenant, type, deliver_at, ordering_key, payload)
  SELECT event_id, 'default', '${OLD_TENANT}', '${OLD_TYPE}', now() + '30 days', n, '{}'
  FROM ${history(count, 2)};

  INSERT INTO outbox (event_id, since, due_at, tenant_key, ordering_key)
  SELECT event_id, now() + '30 days', now() + '30 days', 'default/${OLD_TENANT}', n FROM ${history(count, 2)}`;

// Each event has a term of its own, and that of OLD_VALUE in its environment.
const searchTerms = (count) => `
  INSERT INTO search_terms (term, event_id)
  SELECT unnest(ARRAY[n, ('x' || encode(sha256('7 default${OLD_VALUE}'), 'hex'))::bit(64)::bigint]), event_id
  FROM ${history(count, 1)}`;

const counts = (count) => `
  INSERT INTO usage (day, tenant_key, type, events, deliveries)
  SELECT (${timeOf(count)})::date, 'default/${OLD_TENANT} ' || n, '${OLD_TYPE}', 1, 1
  FROM generate_series(1, ${count}) n;

  INSERT INTO traffic (minute, environment, band, attempts)
  SELECT date_trunc('minute', ${timeOf(count)}), 'default', n % 40, 1 FROM generate_series(1, ${count}) n`;

const nonces = (count) => `
  INSERT INTO nonces (tenant_key, scope, nonce) SELECT 'default/', 'old', n FROM generate_series(1, ${count}) n`;

const answers = (count) => `
  INSERT INTO answers (token, applied, identity, request, tenant_key, answer)
  SELECT n, true, sha256(int8send(n)), '', 'default/${OLD_TENANT}', '' FROM generate_series(1, ${count}) n`;

// Every second one has a rate limit.
const registrations = (count) => `
  INSERT INTO tenants (tenant_key, application_key, uid_key, rate_limit, name, contact_email, metadata)
  SELECT 'default/${OLD_TENANT} ' || n, 'default/app_' || lpad(n::text, 27, '0'),
         'default/${OLD_TENANT} ' || n, n % 2 * 100, '', '', ''
  FROM generate_series(1, ${count}) n`;

const expiredPortalLinks = (count) => `
  INSERT INTO api_keys (id, created_at, expires_at, portal, hash, name, environment, tenant, permissions)
  SELECT n, at, at, true, int8send(n), '', 'default', '${OLD_TENANT} ' || n, '{}' FROM ${history(count, 0)}`;

const deletedEndpoints = (count) => `
  INSERT INTO endpoints (id, created_at, deleted_at, ordered, internal, environment, tenant_key, status, types,
                         url, description, wire_profile, secrets)
  SELECT n, at, at, false, false, 'default', 'default/${OLD_TENANT} ' || n, 'ACTIVE', '{*}', '', '', '', ''
  FROM ${history(count, 0)};

  INSERT INTO lanes (endpoint_id, allowance, deleted, tenant_key)
  SELECT n, 1, true, 'default/${OLD_TENANT} ' || n FROM generate_series(1, ${count}) n`;

// The entries' hashes are made up, so their chain does not verify.
const auditLog = (count) => `
  INSERT INTO audit_logs (sequence, recorded_at, occurred_at, actor_key, target_key, version, environment, scope,
                          recorded_by, idempotency_key, actor, action, target, actor_label, target_label, ip,
                          context, previous_hash, hash)
  SELECT n, at, at, 0, 0, 1, 'default', 'tenant:${OLD_TENANT} 1', '', 'key ' || n, 'user:old', 'old.action',
         'thing:old', '', '', '', '', sha256(''), sha256('')
  FROM ${history(count, 0)};

  INSERT INTO audit_chains (environment, scope, sequence, hash)
  VALUES ('default', 'tenant:${OLD_TENANT} 1', ${count}, sha256(''));

  INSERT INTO audit_subjects (id, environment, subject, secrets)
  SELECT n, 'default', 'user:old ' || n, '' FROM generate_series(1, ${count}) n`;

/**
 * Gives the default environment `count` or more rows in the tables that time fills. None is old
 * enough to be pruned, and none is due.
 *
 * @param {Target} target
 * @param {number} count
 * @param {{settled: {id: string}, owing: {id: string}}} endpoints Two of OLD_TENANT's, which have
 *   had no delivery yet.
 */
export function seedLargeHistory({ db }, count, { settled, owing }) {
  const others = [
    scheduledEvents,
    searchTerms,
    counts,
    nonces,
    answers,
    registrations,
    expiredPortalLinks,
    deletedEndpoints,
    auditLog,
  ];
  const scripts = [
    deliveries(count, storedEndpointId(settled), storedEndpointId(owing)),
    ...others.map((script) => script(count)),
  ];
  const preamble = "SET LOCAL search_path = postern; SET LOCAL timezone = UTC;";
  return Promise.all(scripts.map((script) => db.query(preamble + script)));
}

/**
 * @param {Target} target
 * @returns {Promise<boolean>} Whether the sweeper has added up usage until the day before yesterday.
 */
export const usageIsTotalled = ({ db }) =>
  db.value("SELECT max(day) >= (now() AT TIME ZONE 'UTC')::date - 2 FROM postern.usage_totals");
