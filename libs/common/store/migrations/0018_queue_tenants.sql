-- Tells tenants apart in the queue of an all_tenants endpoint.
ALTER TABLE queue ADD COLUMN tenant_hash bigint;
