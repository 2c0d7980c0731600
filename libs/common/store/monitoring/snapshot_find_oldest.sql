-- When the oldest transaction began that keeps dead rows from being vacuumed.
-- returns: began timestamptz?
SELECT min(xact_start) AS began FROM pg_stat_activity
WHERE datname = current_database() AND backend_type = 'client backend'
  AND (backend_xmin IS NOT NULL OR backend_xid IS NOT NULL)
