postern_test(kinds DEPS postern_access)
