-- Takes held endpoints out of the leases' way, until a trigger on `holds` brings them back. The lock
-- on the hold makes its release wait, so that the trigger sees what is written here.
-- returns: endpoint_id bigint
UPDATE lanes SET run_at = 'infinity'
WHERE endpoint_id = ANY (ARRAY(
  SELECT state.endpoint_id
  FROM unnest(@endpoint_ids::bigint[]) AS wanted(id),
    LATERAL (SELECT endpoint_id, tenant_key FROM lanes WHERE endpoint_id = wanted.id
             FOR UPDATE SKIP LOCKED) state,
    LATERAL ({{holds/widest: state.tenant_key}} FOR KEY SHARE SKIP LOCKED) hold))
RETURNING endpoint_id
