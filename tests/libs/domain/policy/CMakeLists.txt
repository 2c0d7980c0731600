postern_test(policy DEPS postern_events postern_policy)
