UPDATE outbox SET attempts = attempts + 1, last_error = @error::text, due_at = now() + @delay::interval,
                  claim_token = NULL, claimed_at = NULL
WHERE event_id = @event_id::uuid AND claim_token = @token::bigint
