catch2 = dependency('catch2', include_type: 'system')
test_headers = declare_dependency(include_directories: '.', dependencies: catch2)

# Tests spend their time in the library; optimising them only slows the build.
test_options = ['optimization=0']

# The tests that drive commands. They find the build through MESON_BUILD_ROOT.
pytest = find_program('pytest-3', 'pytest')
pytest_environment = {
    'MESON_BUILD_ROOT': meson.project_build_root(),
    'PYTHONDONTWRITEBYTECODE': '1',
    'SANITIZED': (get_option('b_sanitize') != 'none').to_string(),
}

# `meson test --suite slow` runs the soaks and matrices that are left out here.
add_test_setup(
    'usual',
    exclude_suites: 'slow',
    env: {
        'LSAN_OPTIONS': 'print_suppressions=0:suppressions="@0@/support/leaks.supp"'.format(meson.current_source_dir()),
    },
    is_default: true,
)

subdir('support')
subdir('unit')
subdir('project')

# The arguments that make a program of mpi_test_main run just its cases that call MPI from several threads.
thread_cases = ['--thread-multiple', '[threads]']

# Each chapter's folder adds its jobs: a name, a program, the rank counts to run it with, and optionally its
# 'arguments', an 'environment', a 'timeout', further 'suites', and whether it 'is_quick'. Every job runs in every
# configuration.
mpi_jobs = []
subdir('environment')
subdir('p2p')
if have_fortran
    subdir('fortran')
endif
if have_java
    subdir('java')
endif
subdir('cpp')
subdir('threads')
subdir('group')
subdir('comm')
subdir('session')
subdir('info')
subdir('attr')
subdir('datatype')
subdir('rma')
subdir('coll')
subdir('topo')
subdir('io')
subdir('tool')
subdir('dynamic')
subdir('launcher')
subdir('errors')
subdir('analysis')

subdir('hosts')
subdir('faults')
subdir('check')
subdir('progress')
subdir('stress')
subdir('fuzz')

# The thread level must change nothing for a program with one thread.
foreach name, program : {'p2p': p2p_tests, 'coll': coll_tests, 'rma': rma_tests}
    test(
        name + ' on 2 (MPI_THREAD_MULTIPLE)',
        mpirun,
        args: ['-n', '2', program, '--thread-multiple'],
        suite: ['shm', 'quick'],
        timeout: 120,
        is_parallel: false,
    )
endforeach

# The quick suite has the quick jobs over shared memory, and these over the network.
quick_jobs = {'ofi': ['p2p', 'coll', 'comm', 'session'], 'hosts': ['p2p', 'coll']}

foreach job : mpi_jobs
    suites = job.get('suites', [])
    foreach ranks : job['ranks']
        # From three ranks on the algorithms depend on this, and the machine would give only one answer.
        foreach oversubscribed : ranks > 2 ? ['on', 'off'] : ['auto']
            test(
                '@0@ on @1@@2@'.format(job['name'], ranks, oversubscribed == 'on' ? ' (oversubscribed)' : ''),
                mpirun,
                args: ['-n', ranks.to_string(), job['program']] + job.get('arguments', []),
                env: job.get('environment', {}) + {'COHORT_OVERSUBSCRIBED': oversubscribed},
                suite: ['shm'] + suites + ('slow' in suites or not job.get('is_quick', true) ? [] : ['quick']),
                timeout: job.get('timeout', 120),
                is_parallel: false,
            )
        endforeach
    endforeach

    # Starting libfabric and PRRTE takes its time, so only the last rank count is repeated for every change, and
    # no test of a binding.
    is_usual = 'slow' not in suites and 'fortran' not in suites
    foreach configuration : ['ofi', 'hosts']
        foreach ranks : job['ranks']
            if ranks > 1
                suite = ['slow']
                if is_usual and ranks == job['ranks'][-1]
                    suite = [configuration] + (job['name'] in quick_jobs[configuration] ? ['quick'] : [])
                endif
                test(
                    '@0@ on @1@ (@2@)'.format(job['name'], ranks, configuration),
                    python,
                    args: [cluster, configuration, ranks.to_string(), job['program']] + job.get('arguments', []),
                    env: pytest_environment + job.get('environment', {}),
                    depends: mpirun,
                    suite: suite,
                    timeout: 2 * job.get('timeout', 120),
                    is_parallel: false,
                )
            endif
        endforeach
    endforeach
endforeach
