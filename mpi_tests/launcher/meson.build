actor = executable('actor', 'actor.cpp', dependencies: mpi, override_options: test_options)
launcher_needs = [actor, mpirun, mpicc, cohort_info, libmpi]
if have_fortran
    launcher_needs += fortran_interfaces # The tests install everything.
endif

test(
    'launcher',
    pytest,
    args: ['-q', meson.current_source_dir()],
    env: pytest_environment,
    depends: launcher_needs,
    suite: 'launcher',
    timeout: 600,
)
test(
    'launcher soak',
    pytest,
    args: ['-q', meson.current_source_dir(), '-m', 'racy', '--repeat', '200'],
    env: pytest_environment,
    depends: launcher_needs,
    suite: 'slow',
    timeout: 3600,
)
