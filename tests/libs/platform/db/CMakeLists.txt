postern_test(db DEPS postern_store)
