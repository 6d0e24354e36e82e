fortran_test_options = test_options + ['warning_level=1']
# A callback's arguments are fixed by the standard, whether it needs them or not.
fortran_test_arguments = ['-fcheck=bounds', '-Wno-unused-dummy-argument']

fortran_checks = static_library('fortran_checks', 'checks.f90', override_options: fortran_test_options)

foreach name, sources : {
    'arguments': 'arguments.f90',
    'callbacks': 'callbacks.f90',
    'files': 'files.f90',
    'include_file': 'include_file.f',
    'include_file_files': 'older_files.F90',
    'mpi_module': 'mpi_module.f90',
    'mpi_module_files': 'older_files.F90',
    'profiling': 'profiling.f90',
    'sections': 'sections.f90',
    'strings': 'strings.f90',
    'with_c': ['with_c.f90', 'with_c.c'],
}
    program = executable(
        name,
        sources,
        dependencies: [mpi_fortran, mpi],
        link_with: fortran_checks,
        link_language: 'fortran',
        fortran_args: fortran_test_arguments + (name.startswith('include_file') ? ['-DINCLUDE_FILE'] : []),
        override_options: fortran_test_options,
    )
    mpi_jobs += {'name': 'fortran ' + name, 'program': program, 'ranks': [4], 'suites': ['fortran']}
endforeach

test(
    'fortran programs',
    pytest,
    args: files('test_dynamic.py', 'test_plugins.py', 'test_programs.py', 'test_promotion.py'),
    env: pytest_environment,
    depends: [mpirun, mpicc, fortran_interfaces],
    suite: 'fortran',
    timeout: 300,
)
