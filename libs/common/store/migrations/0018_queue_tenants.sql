-- Tells tenants apart in the queue of an all_tenants endpoint, until a delivery is first tried.
ALTER TABLE queue ADD COLUMN tenant_hash bigint;
