# The tests expect their source lines in backtraces and reports.
with_lines = test_options + ['debug=true']
actor = executable('actor', 'actor.cpp', dependencies: [mpi, threads], override_options: with_lines)
stalls = executable('stalls', 'stalls.cpp', dependencies: [mpi, threads], override_options: with_lines)
launcher_needs = [actor, stalls, p2p_tests, first_call, mpirun, mpicc, cohort_info, libmpi]

test(
    'launcher',
    pytest,
    args: ['-q', meson.current_source_dir()],
    env: pytest_environment,
    depends: launcher_needs,
    suite: 'launcher',
    timeout: 600,
)
test(
    'launcher soak',
    pytest,
    args: ['-q', meson.current_source_dir(), '-m', 'racy', '--repeat', '200'],
    env: pytest_environment,
    depends: launcher_needs,
    suite: 'slow',
    timeout: 3600,
)
