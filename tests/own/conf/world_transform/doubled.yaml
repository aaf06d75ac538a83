_target_: tests.own.options.Doubled
