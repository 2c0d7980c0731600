postern_test(db DEPS postern_db postern_ids)
