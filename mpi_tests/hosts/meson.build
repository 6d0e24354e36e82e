scenarios = executable(
    'scenarios',
    'scenarios.cpp',
    dependencies: [mpi, dependency('dl')],
    override_options: test_options,
)
devices = executable(
    'devices',
    'devices.cpp',
    dependencies: [mpi, dependency('dl')],
    export_dynamic: true,
    gnu_symbol_visibility: 'default',
    override_options: test_options,
)
main_job = executable('training_split', '../../examples/training_split.cpp', dependencies: mpi)
strict_provider = shared_module(
    'strict_provider',
    'strict_provider.cpp',
    cpp_args: '-fno-sanitize=all',
    dependencies: [libfabric.partial_dependency(compile_args: true, includes: true), dependency('dl')],
    override_options: test_options,
)
large_host = shared_module(
    'large_host',
    'large_host.cpp',
    cpp_args: '-fno-sanitize=all',
    override_options: test_options,
)
network_needs = [scripted, long_waits, signals, scenarios, main_job, mpicc, mpirun, strict_provider, large_host]
network_needs += [devices, rma_tests, p2p_tests, coll_tests, session_tests, family, cohort_info, foreign_libraries]
cluster = files('cluster.py')

transport_tests = executable(
    'transport_tests',
    'transport_test.cpp',
    '../unit/main.cpp',
    dependencies: [layers, test_runner],
    override_options: test_options,
)
# The net provider would send no forged packet, since its peer never answers the handshake.
foreach name, command : {
    'forged frames': ['env', 'FI_PROVIDER=tcp', transport_tests, '[forgery]'],
    'simultaneous connects': [transport_tests, '[connecting]'],
}
    test(
        name,
        python,
        args: [cluster, 'ofi', '1', command],
        env: pytest_environment,
        depends: mpirun,
        suite: 'ofi',
        timeout: 120,
    )
endforeach

foreach name, case : {
    'network on one host': {'suite': 'ofi', 'arguments': [files('test_one_host.py'), '-m', 'not slow']},
    'network on three hosts': {'suite': 'hosts', 'arguments': [files('test_hosts.py'), '-m', 'not slow']},
    'RDMA and rails': {'suite': 'hosts', 'arguments': [files('test_devices.py'), '-m', 'not slow']},
    'providers and their devices': {'suite': 'hosts', 'arguments': [files('test_providers.py'), '-m', 'not slow']},
    'launching on three hosts': {'suite': 'hosts', 'arguments': [files('test_launching.py'), '-m', 'not slow']},
    'hangs on three hosts': {'suite': 'hosts', 'arguments': [files('test_hangs_across_hosts.py'), '-m', 'not slow']},
    'options on three hosts': {'suite': 'hosts', 'arguments': [files('test_options.py'), '-m', 'not slow']},
    'other MPIs on three hosts': {'suite': 'hosts', 'arguments': [files('test_other_mpis.py'), '-m', 'not slow']},
    'jobs that meet on three hosts': {'suite': 'hosts', 'arguments': [files('test_dynamic.py'), '-m', 'not slow']},
    'other providers, and Slurm': {'suite': 'slow', 'arguments': [meson.current_source_dir(), '-m', 'slow', '-k', 'not verbs']},
}
    test(
        name,
        pytest,
        args: ['-q'] + case['arguments'],
        env: pytest_environment,
        depends: network_needs,
        suite: case['suite'],
        timeout: 1800,
    )
endforeach

foreach name, case : {
    'short network soak': {'suite': 'ofi', 'arguments': ['--rounds', '3']},
    'network soak': {'suite': 'slow', 'arguments': []},
    'network soak with libfabric 2': {'suite': 'slow', 'arguments': ['--rounds', '100', '--new-libfabric']},
}
    test(
        name,
        python,
        args: files('soak.py') + case['arguments'],
        env: pytest_environment,
        depends: network_needs,
        suite: case['suite'],
        timeout: 7200,
    )
endforeach
