threads_tests = executable(
    'threads_tests',
    'threads_test.cpp',
    dependencies: [mpi_test_main, threads],
    override_options: test_options,
)

mpi_jobs += {
    'name': 'threads',
    'program': threads_tests,
    'ranks': [1, 2, 3],
    'arguments': ['--thread-multiple'],
    'suites': ['threads'],
}
