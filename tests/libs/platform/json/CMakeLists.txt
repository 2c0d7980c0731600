postern_test(json DEPS postern_json postern_messages)
