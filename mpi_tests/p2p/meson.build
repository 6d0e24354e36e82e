p2p_tests = executable(
    'p2p_tests',
    'delivery_test.cpp',
    dependencies: mpi_test_main,
    override_options: test_options,
)

mpi_jobs += {'name': 'p2p', 'program': p2p_tests, 'ranks': [1, 2, 5]}
