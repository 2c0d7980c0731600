DELETE FROM audit_faults WHERE environment = @environment::text AND scope = @scope::text
