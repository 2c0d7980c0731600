DELETE FROM lanes WHERE endpoint_id = ANY (@endpoint_ids::bigint[])
