# What the project promises as a whole: its layers, its binary interface and its tools for developers.
foreach topic : ['main_job', 'layers', 'header', 'exports', 'profiling', 'unsupported', 'abi', 'benchmark']
    test(
        topic,
        pytest,
        args: files('test_@0@.py'.format(topic)),
        env: pytest_environment,
        depends: [libmpi, mpicc, mpirun],
        suite: 'project',
        timeout: 600,
    )
endforeach
