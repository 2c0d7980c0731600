-- returns: id bigint
SELECT id FROM (SELECT external_id, tenant_key, id FROM endpoints
                WHERE (external_id, tenant_key) >= (@external_id::text, @tenant_key::text)
                  AND external_id IS NOT NULL AND deleted_at IS NULL
                ORDER BY external_id, tenant_key LIMIT 1) nearest
WHERE external_id = @external_id AND tenant_key = @tenant_key
