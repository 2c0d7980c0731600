-- Lets the backlog count parked events without reading the scheduled ones.
CREATE INDEX CONCURRENTLY outbox_parked ON outbox (tenant_key) WHERE due_at IS NULL AND parked;
