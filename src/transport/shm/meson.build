layer_sources += files(
    'connection.cpp',
    'copy_buffer.cpp',
    'transport.cpp',
)
