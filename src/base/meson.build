layer_sources += files(
    'attributes.cpp',
    'error.cpp',
    'lock.cpp',
    'settings.cpp',
)
