# run.py builds these for each MPI that it compares. Here they meet the project's warnings and linters.
foreach program : ['cpp_api', 'faults', 'job', 'measure']
    executable(program, program + '.cpp', dependencies: [mpi, threads], override_options: 'optimization=0')
endforeach

executable('group_benchmark', 'groups.cpp', dependencies: layers)
