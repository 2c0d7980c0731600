UPDATE outbox SET claim_token = NULL, claimed_at = NULL WHERE {{outbox/still_claimed}}
