postern_test(guard DEPS postern_guard)
