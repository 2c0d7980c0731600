UPDATE endpoints SET deleted_at = now(), updated_at = now(), url = '', secrets = '' WHERE id = @id::bigint
