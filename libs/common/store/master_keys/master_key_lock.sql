-- Replicas that start together on an empty table must agree on one key.
LOCK master_keys IN EXCLUSIVE MODE
