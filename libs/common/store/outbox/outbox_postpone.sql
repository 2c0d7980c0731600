UPDATE outbox SET due_at = now() + @delay::interval, last_error = @error::text, claim_token = NULL,
  claimed_at = NULL
WHERE {{outbox/still_claimed}}
