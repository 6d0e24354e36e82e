info_tests = executable('info_tests', 'info_test.cpp', dependencies: mpi_test_main, override_options: test_options)

mpi_jobs += {'name': 'info', 'program': info_tests, 'ranks': [2]}
