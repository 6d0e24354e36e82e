# Without optimization, each call keeps its line: none is merged with another, or made a jump.
misuse = executable('misuse', 'misuse.cpp', dependencies: [mpi, threads], override_options: ['debug=true', 'optimization=0'])
shared_slots = executable('shared_slots', 'shared_slots.c', dependencies: mpi, override_options: ['debug=true', 'optimization=2'])

test(
    'checks',
    pytest,
    args: ['-q', files('test_check.py')],
    env: pytest_environment,
    depends: [misuse, shared_slots, mpirun],
    suite: 'launcher',
    timeout: 600,
)
