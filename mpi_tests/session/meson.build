session_tests = executable(
    'session_tests',
    'session_test.cpp',
    dependencies: [test_runner, mpi, threads],
    override_options: test_options,
)
mpi_jobs += {'name': 'session', 'program': session_tests, 'ranks': [4]}

foreach name, part : {'process sets': ['not minute', ['launcher', 'quick']], 'late member': ['minute', 'slow']}
    test(
        name,
        pytest,
        args: ['-q', meson.current_source_dir(), '-k', part[0]],
        env: pytest_environment + {'PYTHONPATH': meson.current_source_dir() / '../launcher'},
        depends: [session_tests, mpirun, mpicc, libmpi],
        suite: part[1],
        timeout: 600,
    )
endforeach
