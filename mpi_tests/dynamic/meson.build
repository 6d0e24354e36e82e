dynamic_tests = executable(
    'dynamic_tests',
    'port_test.cpp',
    'spawn_test.cpp',
    dependencies: [mpi_test_main, threads],
    override_options: test_options,
)
mpi_jobs += {'name': 'dynamic', 'program': dynamic_tests, 'ranks': [3]}
mpi_jobs += {
    'name': 'dynamic threads',
    'program': dynamic_tests,
    'ranks': [2],
    'arguments': thread_cases,
    'suites': ['threads'],
}
test('dynamic with no launcher', dynamic_tests, depends: mpirun, suite: 'shm', timeout: 120, is_parallel: false)

family = executable('family', 'family.cpp', include_directories: '..', dependencies: mpi, override_options: test_options)
