attr_tests = executable('attr_tests', 'attribute_test.cpp', dependencies: mpi_test_main, override_options: test_options)

mpi_jobs += {'name': 'attr', 'program': attr_tests, 'ranks': [3]}
