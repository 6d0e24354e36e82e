# The tests expect their source lines in backtraces and reports.
with_lines = test_options + ['debug=true']
scripted = executable('scripted', 'scripted.cpp', dependencies: [mpi, threads], override_options: with_lines)
long_waits = executable('long_waits', 'long_waits.cpp', dependencies: [mpi, threads], override_options: with_lines)
failing_allocation = executable(
    'failing_allocation',
    'failing_allocation.cpp',
    dependencies: mpi,
    override_options: test_options,
)
signals = executable('signals', 'signals.cpp', dependencies: [mpi, threads], override_options: test_options)
chapters = [coll_tests, comm_tests, p2p_tests, rma_tests, session_tests]
launcher_needs = [scripted, long_waits, failing_allocation, signals, family, chapters, first_call]
launcher_needs += [mpirun, mpicc, cohort_info, libmpi, foreign_libraries]

# These are tests of their own, so that the quick suite can have them.
ignored = []
foreach topic : ['aborting', 'hangs', 'settings']
    file = meson.current_source_dir() / 'test_@0@.py'.format(topic)
    ignored += '--ignore=' + file
    test(
        topic + ' under mpirun',
        pytest,
        args: ['-q', file],
        env: pytest_environment,
        depends: launcher_needs,
        suite: ['launcher', 'quick'],
        timeout: 600,
    )
endforeach
test(
    'launcher',
    pytest,
    args: ['-q', meson.current_source_dir(), ignored],
    env: pytest_environment,
    depends: launcher_needs,
    suite: 'launcher',
    timeout: 600,
)
test(
    '1000 rounds of spawning',
    pytest,
    args: ['-q', files('test_spawning.py'), '-k', 'rounds_of_spawning'],
    env: pytest_environment + {'SPAWN_ROUNDS': '1000'},
    depends: launcher_needs,
    suite: 'slow',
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
