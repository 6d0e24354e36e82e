p2p_tests = executable(
    'p2p_tests',
    'delivery_test.cpp',
    'partitioned_test.cpp',
    'request_test.cpp',
    'resource_test.cpp',
    dependencies: mpi_test_main,
    override_options: test_options,
)

mpi_jobs += [
    {'name': 'p2p', 'program': p2p_tests, 'ranks': [1, 2, 5]},
    {
        'name': 'flow control',
        'program': p2p_tests,
        'ranks': [2],
        'arguments': ['[flow]'],
        'environment': {'COHORT_UNEXPECTED_LIMIT': '256K'},
    },
    {'name': 'p2p without single copy', 'program': p2p_tests, 'ranks': [5], 'arguments': ['[forbidden]']},
    {'name': 'freed receives', 'program': p2p_tests, 'ranks': [6], 'arguments': ['[freed]']},
    {'name': 'long arrays', 'program': p2p_tests, 'ranks': [1], 'arguments': ['[long arrays]'], 'timeout': 60},
    {'name': 'idle ranks', 'program': p2p_tests, 'ranks': [2, 5], 'arguments': ['[idle]']},
    {'name': 'flood', 'program': p2p_tests, 'ranks': [2], 'arguments': ['[flood]'], 'suites': ['slow'], 'timeout': 600},
    {
        'name': 'huge message',
        'program': p2p_tests,
        'ranks': [2],
        'arguments': ['[huge]'],
        'suites': ['slow'],
        'timeout': 600,
    },
]
