stress = executable('stress', 'stress.cpp', include_directories: '..', dependencies: mpi, override_options: ['optimization=1'])

# How many seeds run in each mode for every change, and how many more in the slow suite.
foreach transport, seeds : {'shm': [8, 700], 'ofi': [2, 200], 'hosts': [1, 100]}
    foreach mode : ['check', 'kill']
        foreach suite, range : {transport: [0, seeds[0]], 'slow': seeds}
            test(
                'stress, @0@ mode, @1@ seeds (@2@)'.format(mode, range[1], transport),
                python,
                args: [files('seeds.py'), mode, transport, '--first=@0@'.format(range[0]), '--seeds=@0@'.format(range[1])],
                env: pytest_environment,
                depends: [stress, mpirun],
                suite: suite,
                timeout: 240 + 5 * range[1],
                is_parallel: false,
            )
        endforeach
    endforeach
endforeach
