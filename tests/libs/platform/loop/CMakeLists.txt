postern_test(loop DEPS postern_loop)
