-- With this, a tenant's scheduled events need not wait for another's that fell due at the same time.
CREATE INDEX CONCURRENTLY outbox_due_by_tenant ON outbox (tenant_key, due_at)
  WHERE due_at IS NOT NULL AND tenant_key IS NOT NULL;
