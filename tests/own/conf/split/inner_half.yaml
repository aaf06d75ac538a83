_target_: tests.own.options.InnerHalf
