java_tests = custom_target(
    input: [
        'Cases.java',
        'Collectives.java',
        'Failures.java',
        'Lifetimes.java',
        'Messages.java',
        'Objects.java',
        'Sessions.java',
        'Windows.java',
    ],
    output: 'tests.jar',
    command: [make_jar, '-cp', mpi_jar, '@INPUT@'],
    build_by_default: true,
)

test(
    'java',
    pytest,
    args: files('test_java.py'),
    env: pytest_environment,
    depends: [mpirun, mpijavac, libmpijava, java_tests],
    suite: 'java',
    timeout: 600,
    is_parallel: false,
)
