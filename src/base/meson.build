layer_sources += files(
    'attributes.cpp',
    'error.cpp',
    'info.cpp',
    'lock.cpp',
    'settings.cpp',
)
