-- returns: endpoint_id bigint
SELECT endpoint_id FROM lanes WHERE tenant_key > '' AND {{queue/is_runnable}} LIMIT 1
