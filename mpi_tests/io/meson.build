io_tests = executable(
    'io_tests',
    'access_test.cpp',
    'file_test.cpp',
    'property_test.cpp',
    'representation_test.cpp',
    'system_call_test.cpp',
    'system_calls.cpp',
    'view_test.cpp',
    dependencies: [mpi_test_main, threads],
    override_options: test_options,
)

mpi_jobs += {'name': 'io', 'program': io_tests, 'ranks': [1, 2, 5], 'suites': ['threads']}
mpi_jobs += {'name': 'io threads', 'program': io_tests, 'ranks': [3], 'arguments': thread_cases, 'suites': ['threads']}
mpi_jobs += {
    'name': 'io soak',
    'program': io_tests,
    'ranks': [7],
    'arguments': ['[soak]'],
    'suites': ['slow'],
    'timeout': 900,
}

test(
    'io on file systems',
    pytest,
    args: ['-q', files('test_file_systems.py')],
    env: pytest_environment + {'PYTHONPATH': meson.current_source_dir() / '../hosts'},
    depends: [io_tests, mpirun],
    suite: 'hosts',
    timeout: 900,
    is_parallel: false,
)
