-- returns: id bigint, tenant_key text, kind smallint, internal boolean, ordered boolean,
--   customer_types_only boolean, deleted boolean, held boolean
SELECT endpoint.*
FROM unnest(@ids::bigint[]) AS wanted(id), LATERAL (
  SELECT id, tenant_key, kind, internal, ordered, customer_types_only, deleted_at IS NOT NULL AS deleted,
         {{holds/is_held: tenant_key}} AS held
  FROM endpoints WHERE id = wanted.id LIMIT 1) endpoint
