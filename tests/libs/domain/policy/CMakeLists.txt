postern_test(policy DEPS postern_policy)
