INSERT INTO audit_faults (environment, scope, fault) VALUES (@environment::text, @scope::text, @fault::bytea)
ON CONFLICT (environment, scope) DO UPDATE SET fault = excluded.fault
