layer_sources += files(
    'abort.cpp',
    'debugging.cpp',
    'directory.cpp',
    'fortran_output.cpp',
    'hardware.cpp',
    'job.cpp',
    'lifeline.cpp',
    'nesting.cpp',
    'programs.cpp',
)
