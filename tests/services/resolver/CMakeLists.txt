postern_test(resolver DEPS postern_sender)
