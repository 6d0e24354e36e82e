comm_tests = executable(
    'comm_tests',
    'construction_test.cpp',
    'intercommunicator_test.cpp',
    dependencies: [mpi_test_main, threads],
    override_options: test_options,
)
mpi_jobs += {'name': 'comm', 'program': comm_tests, 'ranks': [5]}
mpi_jobs += {
    'name': 'comm with scalable constructors',
    'program': comm_tests,
    'ranks': [5],
    'environment': {'COHORT_TUNE_CONSTRUCTOR_SCALABLE_RANKS': '2'},
    'is_quick': false,
}
mpi_jobs += {'name': 'comm threads', 'program': comm_tests, 'ranks': [5], 'arguments': thread_cases}

# These two measure or pretend something about one host, so they are not repeated in the other configurations.
foreach name, ranks : {'capacity': '2', 'locality': '6'}
    program = executable(
        name + '_tests',
        name + '_test.cpp',
        cpp_args: internal_arguments,
        dependencies: mpi_test_main,
        override_options: test_options,
    )
    test(name, mpirun, args: ['-n', ranks, program], suite: ['shm', 'quick'], timeout: 600, is_parallel: false)
endforeach
