-- Lists an environment's endpoints without reading the deleted ones that are still kept.
CREATE INDEX CONCURRENTLY endpoints_live ON endpoints (environment, created_at, id)
  WHERE environment IS NOT NULL AND deleted_at IS NULL;
