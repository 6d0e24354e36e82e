stress = executable(
    'stress',
    'stress.cpp',
    include_directories: '..',
    dependencies: mpi,
    override_options: ['optimization=1'],
)

# How many seeds run in each mode for every change, and how many more in the slow suite.
foreach transport, seeds : {'shm': [8, 700], 'ofi': [2, 200], 'hosts': [1, 100]}
    foreach mode : ['check', 'kill', 'survive']
        foreach suite, range : {transport: [0, seeds[0]], 'slow': seeds}
            selection = ['--first=@0@'.format(range[0]), '--seeds=@0@'.format(range[1])]
            test(
                'stress, @0@ mode, @1@ seeds (@2@)'.format(mode, range[1], transport),
                python,
                args: [files('seeds.py'), mode, transport, selection],
                env: pytest_environment,
                depends: [stress, mpirun],
                suite: suite == 'shm' ? [suite, 'quick'] : suite,
                timeout: 240 + 5 * range[1],
                is_parallel: false,
            )
        endforeach
    endforeach
endforeach

valgrind = find_program('valgrind', required: false)
if valgrind.found() and get_option('b_sanitize') == 'none'
    checked_stress = [valgrind.full_path(), '--quiet', '--error-exitcode=1', '--leak-check=full', '--num-callers=40']
    checked_stress += ['--suppressions=' + meson.current_source_dir() / '../support/valgrind.supp', stress]
    test('stress under valgrind', mpirun, args: ['-n', '2', checked_stress, '3', '30'], suite: 'shm', timeout: 240)
    foreach transport : ['ofi', 'hosts']
        test(
            'stress under valgrind (@0@)'.format(transport),
            python,
            args: [cluster, transport, '4', checked_stress, '4', '100'],
            env: pytest_environment,
            depends: mpirun,
            suite: 'slow',
            timeout: 600,
        )
    endforeach
endif
