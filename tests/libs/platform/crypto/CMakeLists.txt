postern_test(crypto DEPS postern_crypto)
