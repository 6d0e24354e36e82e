environment_tests = executable(
    'environment_tests',
    'environment_test.cpp',
    'name_service_test.cpp',
    dependencies: mpi_test_main,
    override_options: test_options,
)

mpi_jobs += {'name': 'environment', 'program': environment_tests, 'ranks': [3]}
test('environment with no launcher', environment_tests, suite: ['shm', 'quick'], timeout: 120)
