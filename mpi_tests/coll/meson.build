# These need no launcher: they run the algorithms on simulated machines.
simulated_tests = executable(
    'simulated_tests',
    'algorithm_test.cpp',
    'constructor_test.cpp',
    'scaling_test.cpp',
    'simulation.cpp',
    dependencies: [layers, test_runner],
    override_options: test_options,
)
test('simulated collectives', simulated_tests, suite: ['unit', 'quick'], timeout: 600)
test('simulated collectives at full size', simulated_tests, args: '[slow]', suite: 'slow', timeout: 1200)

coll_tests = executable(
    'coll_tests',
    'call_test.cpp',
    'error_test.cpp',
    'flags_test.cpp',
    'inter_test.cpp',
    'staging_test.cpp',
    dependencies: mpi_test_main,
    override_options: test_options,
)

mpi_jobs += {'name': 'coll', 'program': coll_tests, 'ranks': [2, 5]}
test(
    'collectives on flags',
    mpirun,
    args: ['-n', '19', coll_tests, '[flags],[flags-used]'],
    suite: ['shm', 'quick'],
    timeout: 240,
    is_parallel: false,
)
test(
    'collectives above 4 GiB',
    mpirun,
    args: ['-n', '2', coll_tests, '[slow]'],
    suite: 'slow',
    timeout: 900,
    is_parallel: false,
)
