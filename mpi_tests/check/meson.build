# Without optimization, each call keeps its line: none is merged with another, or made a jump.
misuse = executable('misuse', 'misuse.cpp', dependencies: [mpi, threads], override_options: ['debug=true', 'optimization=0'])

test(
    'checks',
    pytest,
    args: ['-q', files('test_check.py')],
    env: pytest_environment,
    depends: [misuse, mpirun, mpicc, libmpi, foreign_libraries],
    suite: 'launcher',
    timeout: 600,
)
