-- It is written as a range, so that only endpoints_imported can serve it.
-- returns: id bigint
SELECT id FROM (SELECT imported_id, tenant_key, id FROM endpoints
                WHERE (imported_id, tenant_key) >= (@imported_id::text, @tenant_key::text)
                  AND imported_id IS NOT NULL AND deleted_at IS NULL
                ORDER BY imported_id, tenant_key LIMIT 1) nearest
WHERE imported_id = @imported_id AND tenant_key = @tenant_key
