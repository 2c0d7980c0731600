-- returns: count bigint
SELECT count(*) FROM audit_faults
