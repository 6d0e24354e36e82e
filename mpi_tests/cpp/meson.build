cpp_tests = executable(
    'cpp_tests',
    'cpp_test.cpp',
    'file_test.cpp',
    dependencies: mpi_test_main,
    override_options: test_options,
)
mpi_jobs += {'name': 'c++', 'program': cpp_tests, 'ranks': [1, 4], 'suites': ['cpp']}

cpp_programs = [
    executable('dynamic', 'dynamic.cpp', dependencies: mpi, override_options: test_options),
    executable('heat', '../../examples/heat.cpp', dependencies: mpi, override_options: test_options),
    executable('workers', '../../examples/workers.cpp', dependencies: mpi, override_options: test_options),
    executable('unwinding', 'unwinding.cpp', dependencies: mpi, override_options: test_options),
]

test(
    'c++ programs',
    pytest,
    args: files('test_cpp_programs.py'),
    env: pytest_environment,
    depends: [mpirun, mpicc, cpp_programs],
    suite: 'cpp',
    timeout: 300,
)
