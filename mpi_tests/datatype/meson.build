datatype_tests = executable(
    'datatype_tests',
    'constructors_test.cpp',
    'data_test.cpp',
    dependencies: mpi_test_main,
    override_options: test_options,
)

mpi_jobs += {'name': 'datatype', 'program': datatype_tests, 'ranks': [1, 3]}
