UPDATE lanes SET failing_since = now()
WHERE endpoint_id = ANY (ARRAY(
  SELECT endpoint_id FROM lanes
  WHERE troubled AND NOT deleted AND @scope::text = ANY ({{holds/scopes_of: tenant_key}})
  ORDER BY endpoint_id FOR UPDATE))
