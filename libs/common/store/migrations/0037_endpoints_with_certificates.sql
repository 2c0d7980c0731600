CREATE INDEX CONCURRENTLY endpoints_with_certificates ON endpoints (certificate_expires_at)
  WHERE certificate_expires_at IS NOT NULL AND deleted_at IS NULL;
