_target_: tests.own.options.Planets
