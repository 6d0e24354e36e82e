common_sources += files(
    'descriptor_server.cpp',
    'doorbell.cpp',
    'process_memory.cpp',
    'segment.cpp',
    'socket.cpp',
    'wake_socket.cpp',
)
