layer_sources += files(
    'error.cpp',
    'lock.cpp',
    'settings.cpp',
)
