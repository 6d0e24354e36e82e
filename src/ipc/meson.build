common_sources += files(
    'contact.cpp',
    'descriptor_server.cpp',
    'doorbell.cpp',
    'listener.cpp',
    'process_memory.cpp',
    'segment.cpp',
    'shareable_heap.cpp',
    'socket.cpp',
    'stream.cpp',
    'wake_socket.cpp',
)
