layer_sources += files(
    'abort.cpp',
    'directory.cpp',
    'hardware.cpp',
    'job.cpp',
    'pmix.cpp',
    'programs.cpp',
)
