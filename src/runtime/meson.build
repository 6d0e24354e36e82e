layer_sources += files(
    'abort.cpp',
    'debugging.cpp',
    'directory.cpp',
    'hardware.cpp',
    'job.cpp',
    'pmix.cpp',
    'programs.cpp',
    'symbols.cpp',
)
