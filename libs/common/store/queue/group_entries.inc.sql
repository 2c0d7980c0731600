-- The deliveries that an endpoint is owed in one ordering group, in order. The group's name is as
-- NewEntry makes it.
-- takes: endpoint_id, tenant_key, ordering_key
SELECT event_id FROM queue
WHERE endpoint_id = {{endpoint_id}} AND line = octet_length({{tenant_key}}) || ':' || {{tenant_key}} || {{ordering_key}}
ORDER BY place
