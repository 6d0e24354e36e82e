topo_tests = executable(
    'topo_tests',
    'topology_test.cpp',
    dependencies: mpi_test_main,
    override_options: test_options,
)

mpi_jobs += {'name': 'topo', 'program': topo_tests, 'ranks': [1, 2, 7]}
