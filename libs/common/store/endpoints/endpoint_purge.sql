-- The row stays until it is pruned, since a fan-out that is under way may still name it.
UPDATE endpoints SET deleted_at = coalesce(deleted_at, now()), updated_at = now(), url = '', secrets = '',
                     description = '', types = '{}', wire_profile = '', audit_format = 0,
                     external_id = NULL, labels = '{}', filters = '', options = '', features = '{}',
                     channels = '{}', channel_types = NULL, imported_id = NULL, certificate_expires_at = NULL
WHERE id = ANY (@ids::bigint[])
