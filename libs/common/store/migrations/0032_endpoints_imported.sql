CREATE INDEX CONCURRENTLY endpoints_imported ON endpoints (imported_id, tenant_key)
  WHERE imported_id IS NOT NULL AND deleted_at IS NULL;
