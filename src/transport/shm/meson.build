layer_sources += files(
    'connection.cpp',
    'copy_buffer.cpp',
    'ring.cpp',
    'ring_repair.cpp',
    'transport.cpp',
)
