_target_: tests.own.options.Scripted
pause: 0
fault: null
fault_seed: -1
pid_folder: null
