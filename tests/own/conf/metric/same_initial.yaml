_target_: tests.own.options.SameInitial
letters: 1
