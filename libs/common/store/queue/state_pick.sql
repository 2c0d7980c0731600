-- Picks the endpoints for a lease, and locks nothing. It hops from tenant to tenant until their
-- runnable endpoints could fill @requests, counting at most @share for each tenant. A tenant's
-- endpoints come longest-waiting first.
-- joins: endpoints
-- returns: tenant_key text, id bigint, url text, internal boolean, customer_types_only boolean,
--   audit_format smallint, wire_profile bytea, secrets bytea
WITH RECURSIVE hops(tenant_key, ids, offered) AS (
  SELECT @after_tenant::text COLLATE "C", '{}'::bigint[], 0::bigint
  UNION ALL
  SELECT next.tenant_key, tenant.ids, hops.offered + least(coalesce(tenant.room, 0), @share::bigint)
  FROM hops,
    LATERAL (SELECT tenant_key FROM lanes
             WHERE tenant_key > hops.tenant_key AND {{queue/is_runnable}}
             ORDER BY tenant_key LIMIT 1) next,
    LATERAL (SELECT array_agg(endpoint_id) AS ids, sum(room) AS room FROM (
               SELECT endpoint_id, greatest(1, least(ready, allowance - in_flight))::integer AS room
               FROM lanes
               WHERE tenant_key = next.tenant_key AND {{queue/is_runnable}}
                 AND NOT {{holds/is_held: next.tenant_key}}
               ORDER BY run_at LIMIT least(@max_endpoints::bigint, @requests::bigint)) runnable) tenant
  WHERE hops.offered < @requests AND NOT {{holds/is_held: ''}}
)
SELECT hops.tenant_key, picked.id, endpoint.*
FROM hops, unnest(hops.ids) AS picked(id),
  LATERAL (SELECT url, internal, customer_types_only, audit_format, wire_profile, secrets
           FROM endpoints WHERE id = picked.id LIMIT 1) endpoint
