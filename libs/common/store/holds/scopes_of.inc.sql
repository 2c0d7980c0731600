-- The scopes that contain a tenant key: itself, its environment and the whole installation.
-- takes: tenant_key
ARRAY[{{tenant_key}}, split_part({{tenant_key}}, '/', 1), '']
