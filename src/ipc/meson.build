common_sources += files(
    'descriptor_server.cpp',
    'doorbell.cpp',
    'segment.cpp',
    'socket.cpp',
)
