common_sources += files(
    'bytes.cpp',
    'callback.cpp',
    'error.cpp',
    'error_class.cpp',
    'fields.cpp',
    'ip_address.cpp',
    'lock.cpp',
    'pool.cpp',
    'quotes.cpp',
    'resources.cpp',
    'text.cpp',
    'threads.cpp',
)
