layer_sources += files(
    'abort.cpp',
    'directory.cpp',
    'job.cpp',
    'pmix.cpp',
)
