test_runner = declare_dependency(
    link_with: static_library('runner', 'runner.cpp', dependencies: test_headers, override_options: test_options),
    dependencies: test_headers,
)

# For a program of cases that run on every rank (mpi_test.hpp).
mpi_test_main = declare_dependency(
    link_with: static_library('mpi_main', 'mpi_main.cpp', dependencies: [test_headers, mpi_headers]),
    dependencies: [test_runner, mpi],
)
