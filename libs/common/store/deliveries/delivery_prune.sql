-- Prunes the next chunk of deliveries, in the order of their events, and returns the last one that
-- it looked at.
-- returns: deleted bigint, more boolean, endpoint_id bigint, event_id uuid
WITH chunk AS MATERIALIZED (
  SELECT ctid, event_id, endpoint_id, settled_at FROM deliveries
  WHERE (event_id, endpoint_id) > (@after_event::uuid, @after_endpoint::bigint) AND event_id < @before_event::uuid
  ORDER BY event_id, endpoint_id LIMIT @limit::bigint
), deleted AS (
  -- A retry that is under way holds the row. One that has ended since this
  -- statement began has cleared settled_at, which the lock tests afresh.
  DELETE FROM deliveries
  WHERE @deletes::boolean AND ctid = ANY (ARRAY(
    SELECT ctid FROM deliveries
    WHERE ctid = ANY (ARRAY(SELECT ctid FROM chunk)) AND settled_at < @cutoff::timestamptz
    FOR UPDATE SKIP LOCKED))
  RETURNING endpoint_id, sequence
), their_attempts AS (
  DELETE FROM attempts
  WHERE ctid = ANY (ARRAY(
    SELECT attempt.ctid FROM deleted, LATERAL (
      SELECT ctid FROM attempts WHERE endpoint_id = deleted.endpoint_id AND sequence = deleted.sequence
      OFFSET 0) attempt))
)
SELECT CASE WHEN @deletes THEN (SELECT count(*) FROM deleted)
            ELSE (SELECT count(*) FROM chunk WHERE settled_at < @cutoff) END AS deleted,
       (SELECT count(*) FROM chunk) = @limit AS more, endpoint_id, event_id
FROM chunk ORDER BY event_id DESC, endpoint_id DESC LIMIT 1
