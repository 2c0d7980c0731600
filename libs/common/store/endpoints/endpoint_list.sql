-- Live endpoints after a bookmark: those with @external_id, or else those of @tenant_key, or else
-- all of the environment's. `matches` says whether one passes the filters that have no index.
-- joins: lanes
-- returns: created_at timestamptz, id bigint, tenant_key text, kind smallint, internal boolean,
--   matches boolean
SELECT created_at, id, tenant_key, kind, internal,
       labels @> @labels::text[]
         AND (NOT @unhealthy::boolean OR ends < now() + @certificate_warning::interval
              OR (SELECT failing_since > '-infinity' OR gone FROM lanes WHERE endpoint_id = found.id)) IS TRUE
         AS matches
FROM (
  (SELECT created_at, id, tenant_key, labels, kind, internal, certificate_expires_at AS ends FROM endpoints
   WHERE @external_id::text = '' AND @tenant_key::text = '' AND environment = @environment::text
     AND (created_at, id) > (@after_time::timestamptz, @after_id::bigint) AND deleted_at IS NULL
   ORDER BY created_at, id LIMIT @limit::bigint)
  UNION ALL
  (SELECT created_at, id, tenant_key, labels, kind, internal, certificate_expires_at AS ends FROM endpoints
   WHERE @external_id = '' AND @tenant_key <> '' AND tenant_key = @tenant_key
     AND (created_at, id) > (@after_time, @after_id) AND deleted_at IS NULL
   ORDER BY created_at, id LIMIT @limit)
  UNION ALL
  (SELECT created_at, id, tenant_key, labels, kind, internal, certificate_expires_at
   FROM (SELECT * FROM endpoints WHERE external_id = @external_id AND deleted_at IS NULL OFFSET 0) named
   WHERE environment = @environment AND @tenant_key IN ('', tenant_key)
     AND (created_at, id) > (@after_time, @after_id)
   ORDER BY created_at, id LIMIT @limit)
) found
ORDER BY created_at, id
