postern_test(audit DEPS postern_audit)
