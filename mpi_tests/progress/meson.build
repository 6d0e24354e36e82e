progress_tests = executable(
    'progress_tests',
    'absence.cpp',
    'collective_test.cpp',
    'file_test.cpp',
    'main.cpp',
    'message_test.cpp',
    'safety_test.cpp',
    'transfer.cpp',
    'window_test.cpp',
    dependencies: [test_runner, mpi, threads],
    cpp_args: get_option('b_sanitize') == 'none' ? [] : ['-DCOHORT_SANITIZED'],
    override_options: ['optimization=1'], # The cases fill and compare hundreds of megabytes.
)

progress_jobs = {
    'of messages': {'ranks': [2], 'arguments': ['[messages],[callbacks],[process]'], 'suites': ['threads']},
    'of collectives and windows': {'ranks': [2, 5], 'arguments': ['[collectives],[windows]'], 'suites': ['threads']},
    'of files': {'ranks': [1, 3], 'arguments': ['[files]'], 'suites': ['threads']},
    'of first messages': {'ranks': [4], 'arguments': ['[first]']},
    'of first messages in a session': {'ranks': [4], 'arguments': ['--sessions', '[first in session]']},
    'at rest': {'ranks': [2], 'arguments': ['[quiet]']},
    'turned off': {'ranks': [2], 'arguments': ['[off]'], 'environment': {'COHORT_ASYNC_PROGRESS': 'off'}},
    'without membarrier': {'ranks': [2], 'arguments': ['--forbid=membarrier', '[restricted]']},
}
foreach name, job : progress_jobs
    mpi_jobs += job + {'name': 'progress ' + name, 'program': progress_tests}
endforeach

# The network changes nothing about these.
local_progress_jobs = {
    'under MPI_THREAD_MULTIPLE': {'arguments': ['--thread-multiple', '[restricted],[callbacks]']},
    'of a rank that polls, with no thread': {'arguments': ['[polling]'], 'environment': {'COHORT_ASYNC_PROGRESS': 'off'}},
    'without single copy': {'arguments': ['[restricted]'], 'environment': {'COHORT_SINGLE_COPY': 'off'}},
    'without process_vm_readv': {'arguments': ['--forbid=process_vm_readv', '[restricted]']},
    'without process_vm_writev': {'arguments': ['--forbid=process_vm_writev', '[restricted]']},
}
foreach call : ['process_vm_readv', 'process_vm_writev', 'membarrier']
    local_progress_jobs += {'that loses ' + call: {'arguments': ['--forbid-later=' + call, '[restricted]']}}
endforeach
foreach name, job : local_progress_jobs
    test(
        'progress @0@ on 2'.format(name),
        mpirun,
        args: ['-n', '2', progress_tests] + job['arguments'],
        env: job.get('environment', {}),
        suite: ['shm', 'quick'],
        timeout: 120,
        is_parallel: false,
    )
endforeach

test(
    'progress and how jobs end',
    pytest,
    args: ['-q', files('test_endings.py')],
    env: pytest_environment + {'PYTHONPATH': meson.current_source_dir() / '../launcher'},
    depends: [progress_tests, mpirun],
    suite: ['launcher', 'quick'],
    timeout: 600,
    is_parallel: false,
)
