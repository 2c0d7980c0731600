CREATE INDEX CONCURRENTLY endpoints_with_features ON endpoints (updated_at)
  WHERE features <> '{}' AND deleted_at IS NULL;
