layer_sources += files(
    'completion.cpp',
    'progress.cpp',
    'sleep.cpp',
    'wait.cpp',
)
