-- Unparks twice as many events as have left, so that a long parked group regains full batches.
UPDATE outbox SET parked = false
WHERE ctid = ANY (ARRAY(
  SELECT front.ctid
  FROM (SELECT tenant_key, ordering_key, count(*) AS departed
        FROM unnest(@departed) AS u(tenant_key text, ordering_key text) GROUP BY 1, 2) grp,
    LATERAL (SELECT ctid, parked FROM outbox
             WHERE tenant_key = grp.tenant_key AND ordering_key = grp.ordering_key
             ORDER BY position LIMIT 2 * grp.departed) front
  WHERE front.parked))
