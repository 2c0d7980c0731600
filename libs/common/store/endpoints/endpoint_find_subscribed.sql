-- returns: tenant_key text, id bigint, ordered boolean, customer_types_only boolean, types text[],
--   wire_profile bytea, filters bytea, channels text[]
SELECT wanted.tenant_key, endpoint.*
FROM unnest(@tenant_keys::text[]) AS wanted(tenant_key), LATERAL (
  SELECT id, ordered, customer_types_only, {{endpoints/types}} AS types, wire_profile, filters, channels
  FROM endpoints
  WHERE tenant_key = wanted.tenant_key AND {{endpoints/receives}}
  OFFSET 0) endpoint
