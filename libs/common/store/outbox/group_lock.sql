-- Ordering groups share 64 locks, because PostgreSQL's lock table is small and is also the host's.
SELECT pg_advisory_xact_lock(hashtext(current_schema()), bucket)
FROM (SELECT DISTINCT hashtext(tenant_key || ordering_key) & 63 AS bucket
      FROM unnest(@events) AS u(tenant_key text, ordering_key text) ORDER BY bucket) buckets
