# What the project promises as a whole: its layers, its interface, its installation, its manual and its tools.
everything_installed = [libmpi, mpicc, mpirun, cohort_info, function_pages, foreign_libraries]
if have_fortran
    everything_installed += fortran_interfaces
endif
if have_java
    everything_installed += [mpijavac, mpi_jar, libmpijava]
endif

topics = ['main_job', 'layers', 'header', 'exports', 'profiling', 'abi', 'benchmark']
topics += ['interface', 'install', 'package', 'docs', 'objectless_errors', 'man_pages']
topics += ['foreign_values', 'foreign_binaries', 'removed']
quick_topics = ['main_job', 'layers', 'header', 'exports', 'profiling', 'interface', 'man_pages']
foreach topic : topics
    test(
        topic,
        pytest,
        args: files('test_@0@.py'.format(topic)),
        env: pytest_environment,
        depends: everything_installed,
        suite: ['project'] + (topic in quick_topics ? ['quick'] : []),
        timeout: 600,
    )
endforeach
