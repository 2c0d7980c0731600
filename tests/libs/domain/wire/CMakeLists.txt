postern_test(wire DEPS postern_wire)
