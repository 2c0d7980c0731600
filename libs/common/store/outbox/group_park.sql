-- Parks each claimed event that has an event from outside the batch ahead of it in its ordering
-- group.
-- returns: event_id uuid
WITH batch AS (
  SELECT * FROM unnest(@events) AS u(event_id uuid, tenant_key text, ordering_key text)
), fronts AS (
  -- As many of each group's first events as the batch has of that group.
  SELECT front.event_id,
         bool_and(front.event_id = ANY (grp.events))
           OVER (PARTITION BY grp.tenant_key, grp.ordering_key ORDER BY front.position) AS in_order
  FROM (SELECT tenant_key, ordering_key, array_agg(event_id) AS events FROM batch GROUP BY 1, 2) grp,
    LATERAL (SELECT event_id, position FROM outbox
             WHERE tenant_key = grp.tenant_key AND ordering_key = grp.ordering_key
             ORDER BY position LIMIT cardinality(grp.events)) front
)
UPDATE outbox SET parked = true, claim_token = NULL, claimed_at = NULL
FROM (SELECT event_id FROM batch EXCEPT SELECT event_id FROM fronts WHERE in_order) early,
  LATERAL (SELECT ctid FROM outbox WHERE event_id = early.event_id LIMIT 1) found
WHERE outbox.ctid = found.ctid AND outbox.claim_token = @token::bigint
RETURNING early.event_id
