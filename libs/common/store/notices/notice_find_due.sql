-- The endpoints whose tenants are owed a notice, with its type. It leaves out tenants that have had
-- @most_daily in the last day, and environments that have no active endpoint of the kind @mailer.
-- Of a delivery's reasons, 1 and 3 are that its attempts or its time ran out.
-- joins: deliveries, endpoints, lanes, tenants
-- returns: endpoint_id bigint, tenant_key text, type text, url text, last_error text,
--   contact_email text, sent_today bigint
WITH due AS (
  SELECT lane.endpoint_id, lane.tenant_key, lane.kind, lane.last_error,
         CASE WHEN coalesce(told.type, @recovered::text) = @recovered THEN @failing::text
              WHEN told.type = @failing AND exhausted.settled_at >= lane.failing_since THEN @giving_up::text
         END AS type
  FROM (SELECT endpoint_id, tenant_key, kind, last_error, failing_since FROM lanes
        WHERE failing_since > '-infinity' AND NOT deleted AND failing_since <= now() - @after::interval
          AND NOT paused OFFSET 0) lane
    LEFT JOIN LATERAL (SELECT type FROM notices WHERE endpoint_id = lane.endpoint_id LIMIT 1) told ON true
    LEFT JOIN LATERAL (SELECT max(settled_at) FILTER (WHERE exhausted_reason IN (1, 3)) AS settled_at
                       FROM (SELECT settled_at, exhausted_reason FROM deliveries
                             WHERE told.type = @failing AND -endpoint_id = -lane.endpoint_id
                               AND exhausted_reason IS NOT NULL
                             ORDER BY sequence DESC LIMIT 100) latest) exhausted ON true
  UNION ALL
  SELECT told.endpoint_id, told.tenant_key, lane.kind, '', @recovered
  FROM (SELECT * FROM notices WHERE endpoint_id >= 0 AND type <> @recovered OFFSET 0) told,
    LATERAL (SELECT kind FROM lanes
             WHERE endpoint_id = told.endpoint_id AND failing_since = '-infinity' AND NOT deleted
               AND last_success_at > told.sent_at[1] LIMIT 1) lane
)
SELECT due.endpoint_id, due.tenant_key, due.type, endpoint.url, due.last_error, tenant.contact_email,
       today.count AS sent_today
FROM (SELECT * FROM due WHERE type IS NOT NULL AND kind = ANY (@kinds::bigint[]) OFFSET 0) due,
  LATERAL (SELECT contact_email FROM tenants WHERE tenant_key = due.tenant_key AND contact_email <> '' LIMIT 1) tenant,
  LATERAL (SELECT url, environment FROM endpoints WHERE id = due.endpoint_id AND NOT internal LIMIT 1) endpoint,
  LATERAL (SELECT FROM (SELECT kind, status FROM endpoints
                        WHERE tenant_key = endpoint.environment COLLATE "C" AND deleted_at IS NULL OFFSET 0) shared
           WHERE kind = @mailer::bigint AND status = 'ACTIVE' LIMIT 1) mailer,
  LATERAL (SELECT count(*) FROM notices, unnest(sent_at) AS sent(at)
           WHERE tenant_key = due.tenant_key AND sent.at > now() - interval '1 day') today
WHERE today.count < @most_daily::bigint
LIMIT @limit::bigint
