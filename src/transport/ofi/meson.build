layer_sources += files(
    'accept_queue.cpp',
    'address.cpp',
    'connection.cpp',
    'delivery_check.cpp',
    'endpoint.cpp',
    'failure_detector.cpp',
    'library.cpp',
    'liveness_probe.cpp',
    'lost_frames.cpp',
    'provider.cpp',
    'tcp.cpp',
    'transport.cpp',
)
