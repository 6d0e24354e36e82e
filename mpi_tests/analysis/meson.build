known = executable('known', 'known.c', dependencies: mpi, override_options: test_options + ['debug=true'])
analysis_needs = [known, mpirun, mpicc, libmpi, foreign_libraries] + (have_fortran ? fortran_interfaces : [])

foreach name, case : {
    'profiles': {'suite': 'analysis', 'marks': 'not slow'},
    'profiles under Slurm, and at full size': {'suite': 'slow', 'marks': 'slow'},
}
    test(
        name,
        pytest,
        args: ['-q', meson.current_source_dir(), '-m', case['marks']],
        env: pytest_environment,
        depends: analysis_needs,
        suite: case['suite'],
        timeout: 600,
        is_parallel: false,
    )
endforeach
