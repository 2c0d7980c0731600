DELETE FROM sequences WHERE endpoint_id = ANY (@endpoint_ids::bigint[])
