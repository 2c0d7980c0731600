postern_test(settings DEPS postern_settings)
