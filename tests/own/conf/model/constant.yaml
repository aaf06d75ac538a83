_target_: tests.own.options.Constant
says: mars
