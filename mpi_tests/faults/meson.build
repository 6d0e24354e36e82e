consensus_tests = executable(
    'consensus_tests',
    'consensus_test.cpp',
    '../unit/main.cpp',
    dependencies: [layers, test_runner],
    override_options: ['optimization=1'],
)
test('simulated agreements', consensus_tests, suite: ['unit', 'quick'], timeout: 600)
test('simulated agreements at length', consensus_tests, args: '[slow]', suite: 'slow', timeout: 1200)

survivors = executable(
    'survivors',
    'survivors.cpp',
    include_directories: '..',
    dependencies: mpi,
    override_options: test_options,
)
resilient = executable('resilient', '../../examples/resilient.cpp', dependencies: mpi, override_options: test_options)
foreach name, case : {
    'failures on one host': {'suite': 'launcher', 'arguments': [files('test_survival.py'), '-k', 'shm', '-m', 'not slow']},
    'failures over libfabric': {'suite': 'ofi', 'arguments': [files('test_survival.py'), '-k', 'ofi', '-m', 'not slow']},
    'failures on three hosts': {'suite': 'hosts', 'arguments': [files('test_lost_hosts.py'), '-m', 'not slow']},
    'reports of failures': {'suite': 'launcher', 'arguments': [files('test_reports.py'), '-m', 'not slow']},
    'programs that survive': {'suite': 'launcher', 'arguments': [files('test_recovering_programs.py')]},
    'failures everywhere else': {'suite': 'slow', 'arguments': [meson.current_source_dir(), '-m', 'slow']},
}
    test(
        name,
        pytest,
        args: ['-q'] + case['arguments'],
        env: pytest_environment,
        depends: [survivors, resilient, launcher_needs],
        suite: case['suite'],
        timeout: 1800,
    )
endforeach
