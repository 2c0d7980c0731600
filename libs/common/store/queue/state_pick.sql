-- Picks the endpoints for a lease, and locks nothing. It hops from tenant to tenant until their
-- runnable endpoints could fill @requests, counting at most @share for each tenant, or one if it has a
-- rate limit. It passes over those in @skipped, and those that have used up their limit. A tenant's
-- endpoints come longest-waiting first. Held ones are returned too, to be set aside, and it stops
-- once it has @max_held of those.
-- returns: tenant_key text, held boolean, limited boolean, id bigint, url text, internal boolean,
--   customer_types_only boolean, audit_format smallint, wire_profile bytea, secrets bytea,
--   options bytea, moved_at timestamptz, enough boolean
WITH RECURSIVE hops(tenant_key, held, limited, ids, moves, offered, held_so_far) AS (
  SELECT @after_tenant::text COLLATE "C", false, false, '{}'::bigint[], '{}'::timestamptz[], 0::bigint, 0::bigint
  UNION ALL
  SELECT next.tenant_key, hold.held, hold.rate_clock IS NOT NULL, tenant.ids, tenant.moves,
         hops.offered + CASE WHEN hold.held THEN 0
                             ELSE least(coalesce(tenant.room, 0),
                                        CASE WHEN hold.rate_clock IS NULL THEN @share::bigint ELSE 1 END) END,
         hops.held_so_far + CASE WHEN hold.held THEN coalesce(cardinality(tenant.ids), 0) ELSE 0 END
  FROM hops,
    LATERAL (SELECT tenant_key, run_at FROM lanes
             WHERE tenant_key > hops.tenant_key AND {{queue/is_runnable}}
             ORDER BY tenant_key, run_at LIMIT 1) next,
    LATERAL (SELECT {{holds/is_held: next.tenant_key}} AS held,
                    {{tenants/rate_clock: next.tenant_key}} AS rate_clock OFFSET 0) hold,
    LATERAL (SELECT array_agg(endpoint_id) AS ids, array_agg(moved_at) AS moves, sum(room) AS room FROM (
               SELECT endpoint_id, moved_at, greatest(1, least(ready, allowance - in_flight))::integer AS room
               FROM lanes
               WHERE tenant_key = next.tenant_key AND run_at >= next.run_at AND {{queue/is_runnable}}
                 AND next.tenant_key <> ALL (@skipped::text[]) AND (hold.rate_clock > now()) IS NOT TRUE
               ORDER BY run_at LIMIT least(@max_endpoints::bigint, @requests::bigint)) runnable) tenant
  WHERE hops.offered < @requests AND hops.held_so_far < @max_held::bigint AND NOT {{holds/is_held: ''}}
)
SELECT hops.tenant_key, hops.held, hops.limited, picked.id, endpoint.*, picked.moved_at,
       hops.offered >= @requests OR hops.held_so_far >= @max_held AS enough
FROM hops, unnest(hops.ids, hops.moves) AS picked(id, moved_at),
  LATERAL ({{queue/recipient_of: picked.id}}) endpoint
