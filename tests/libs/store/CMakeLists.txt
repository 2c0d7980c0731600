postern_test(store DEPS postern_store)
