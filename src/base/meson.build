layer_sources += files(
    'attributes.cpp',
    'error.cpp',
    'error_class.cpp',
    'info.cpp',
    'ip_address.cpp',
    'lock.cpp',
    'quotes.cpp',
    'resources.cpp',
    'settings.cpp',
)
