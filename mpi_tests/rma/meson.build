rma_tests = executable(
    'rma_tests',
    'epoch_test.cpp',
    'misuse_test.cpp',
    'operation_test.cpp',
    'route_test.cpp',
    'window_test.cpp',
    dependencies: mpi_test_main,
    override_options: test_options,
)

mpi_jobs += {'name': 'rma', 'program': rma_tests, 'ranks': [1, 2, 5]}
mpi_jobs += {
    'name': 'rma with single copy off',
    'program': rma_tests,
    'ranks': [4],
    'environment': {'COHORT_SINGLE_COPY': 'off'},
}
mpi_jobs += {'name': 'rma with a stopped target', 'program': rma_tests, 'ranks': [4], 'arguments': ['[stopped]']}
mpi_jobs += {'name': 'rma with forbidden calls', 'program': rma_tests, 'ranks': [5], 'arguments': ['[forbidden]']}
mpi_jobs += {
    'name': 'rma threads',
    'program': rma_tests,
    'ranks': [3],
    'arguments': thread_cases,
    'suites': ['threads'],
}

mpi_jobs += {
    'name': 'rma threads with one pending operation',
    'program': rma_tests,
    'ranks': [3],
    'arguments': thread_cases,
    'environment': {'COHORT_TUNE_RMA_PENDING_OPERATIONS': '1'},
}

first_call = executable('window_as_first_call', 'first_call.c', dependencies: mpi)
foreach model : ['world', 'session']
    name = 'shared window as the first call of a ' + model
    mpi_jobs += {'name': name, 'program': first_call, 'ranks': [6], 'arguments': [model]}
endforeach
