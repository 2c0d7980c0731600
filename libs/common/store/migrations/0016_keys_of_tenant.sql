-- Finds one tenant's keys among those of every portal link that is still kept.
CREATE INDEX CONCURRENTLY api_keys_of_tenant ON api_keys (tenant, environment, portal, created_at, id)
  WHERE tenant IS NOT NULL;
