java_tests = custom_target(
    input: [
        'Cases.java',
        'Collectives.java',
        'Dynamic.java',
        'Failures.java',
        'Files.java',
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

foreach name, case : {
    'java': {'suite': ['java', 'quick'], 'selection': 'not hosts'},
    'java on three hosts': {'suite': 'slow', 'selection': 'hosts'},
}
    test(
        name,
        pytest,
        args: [files('test_java.py'), '-k', case['selection']],
        env: pytest_environment,
        depends: [mpirun, mpijavac, libmpijava, java_tests],
        suite: case['suite'],
        timeout: 600,
        is_parallel: false,
    )
endforeach
