-- returns: alias_key text, tenant_key text
SELECT wanted.alias_key, found.tenant_key FROM unnest(@alias_keys::text[]) AS wanted(alias_key), LATERAL (
  SELECT tenant_key FROM tenants WHERE application_key = wanted.alias_key
  UNION ALL
  SELECT tenant_key FROM tenants WHERE uid_key = wanted.alias_key
  LIMIT 1) found
