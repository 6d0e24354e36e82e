group_tests = executable('group_tests', 'group_test.cpp', dependencies: mpi_test_main, override_options: test_options)

mpi_jobs += {'name': 'group', 'program': group_tests, 'ranks': [5]}
