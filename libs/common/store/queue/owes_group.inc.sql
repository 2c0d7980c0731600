-- Whether an endpoint is owed a delivery in one ordering group. The group's name is as NewEntry
-- makes it.
-- takes: endpoint_id, tenant_key, ordering_key
((SELECT true FROM queue
  WHERE endpoint_id = {{endpoint_id}} AND line = octet_length({{tenant_key}}) || ':' || {{tenant_key}} || {{ordering_key}}
  ORDER BY place LIMIT 1) IS NOT NULL)
