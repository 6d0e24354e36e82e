layer_sources += files(
    'attributes.cpp',
    'error.cpp',
    'error_class.cpp',
    'info.cpp',
    'lock.cpp',
    'settings.cpp',
)
