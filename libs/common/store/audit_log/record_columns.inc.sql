version, environment, scope, sequence, recorded_at, occurred_at, recorded_by, idempotency_key,
actor, action, target, actor_key, target_key, actor_label, target_label, ip, context, previous_hash, hash
