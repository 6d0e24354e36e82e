layer_sources += files(
    'attributes.cpp',
    'bytes.cpp',
    'error.cpp',
    'error_class.cpp',
    'info.cpp',
    'ip_address.cpp',
    'lock.cpp',
    'pool.cpp',
    'quotes.cpp',
    'resources.cpp',
    'settings.cpp',
    'text.cpp',
)
