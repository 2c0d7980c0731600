CREATE INDEX CONCURRENTLY queue_by_tenant ON queue (endpoint_id, tenant_hash, sequence)
  WHERE tenant_hash IS NOT NULL AND stage = 'ready';
