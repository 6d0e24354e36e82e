tool_tests = executable(
    'tool_tests',
    'control_test.cpp',
    'event_test.cpp',
    'performance_test.cpp',
    dependencies: [mpi_test_main, threads],
    override_options: test_options,
)
mpi_jobs += {'name': 'tool', 'program': tool_tests, 'ranks': [1, 2, 4]}
mpi_jobs += {
    'name': 'tool threads',
    'program': tool_tests,
    'ranks': [2],
    'arguments': thread_cases,
    'suites': ['threads'],
}

tool_lifetime_test = executable(
    'tool_lifetime_test',
    'lifetime_test.cpp',
    dependencies: [test_runner, mpi],
    override_options: test_options,
)
mpi_jobs += {'name': 'tool lifetime', 'program': tool_lifetime_test, 'ranks': [2]}
