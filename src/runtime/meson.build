layer_sources += files(
    'abort.cpp',
    'ancestors.cpp',
    'debugging.cpp',
    'directory.cpp',
    'fortran_output.cpp',
    'hardware.cpp',
    'job.cpp',
    'lifeline.cpp',
    'pmix.cpp',
    'program_threads.cpp',
    'programs.cpp',
    'symbols.cpp',
)
