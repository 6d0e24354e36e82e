layer_sources += files(
    'connection.cpp',
    'copy_buffer.cpp',
    'stores.cpp',
    'transport.cpp',
)
