postern_test(relay DEPS postern_relay)
