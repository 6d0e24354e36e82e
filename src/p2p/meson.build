layer_sources += files(
    'completion.cpp',
    'context.cpp',
    'flow_control.cpp',
    'matching.cpp',
    'peer.cpp',
    'progress.cpp',
    'receive.cpp',
    'request.cpp',
    'send.cpp',
    'send_buffer.cpp',
    'tail.cpp',
    'transports.cpp',
)
