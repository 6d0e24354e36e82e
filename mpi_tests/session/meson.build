session_tests = executable(
    'session_tests',
    'session_test.cpp',
    dependencies: [test_runner, mpi, threads],
    override_options: test_options,
)
mpi_jobs += {'name': 'session', 'program': session_tests, 'ranks': [4]}

test(
    'process sets',
    pytest,
    args: ['-q', meson.current_source_dir()],
    env: pytest_environment + {'PYTHONPATH': meson.current_source_dir() / '../launcher'},
    depends: [session_tests, mpirun, mpicc, libmpi],
    suite: 'launcher',
    timeout: 600,
)
