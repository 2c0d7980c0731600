postern_test(base DEPS postern_ids)
