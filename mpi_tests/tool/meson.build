tool_tests = executable(
    'tool_tests',
    'control_test.cpp',
    'event_test.cpp',
    'performance_test.cpp',
    dependencies: [mpi_test_main, threads],
    override_options: test_options,
)
mpi_jobs += {'name': 'tool', 'program': tool_tests, 'ranks': [1, 2, 4]}
mpi_jobs += {
    'name': 'tool threads',
    'program': tool_tests,
    'ranks': [2],
    'arguments': thread_cases,
    'suites': ['threads'],
}

tool_lifetime_test = executable(
    'tool_lifetime_test',
    'lifetime_test.cpp',
    dependencies: [test_runner, mpi],
    override_options: test_options,
)
mpi_jobs += {'name': 'tool lifetime', 'program': tool_lifetime_test, 'ranks': [2]}

# Tracing must change no result.
foreach name, program : {'p2p': p2p_tests, 'coll': coll_tests, 'rma': rma_tests}
    traced = executable(
        name + '_traced',
        'eavesdropper.cpp',
        objects: program.extract_all_objects(recursive: true),
        dependencies: [mpi_test_main, threads],
        override_options: test_options,
    )
    mpi_jobs += {'name': name + ' traced', 'program': traced, 'ranks': [3], 'is_quick': false}
endforeach
