-- Matches the rows of @event_ids that the claim @token still holds.
claim_token = @token::bigint AND ctid = ANY (ARRAY(
  SELECT (SELECT ctid FROM outbox WHERE event_id = claimed.id) FROM unnest(@event_ids::uuid[]) AS claimed(id)))
