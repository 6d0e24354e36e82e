layer_sources += files(
    'allocation.cpp',
    'atomics.cpp',
    'cached_segment.cpp',
    'client.cpp',
    'create.cpp',
    'direct.cpp',
    'protocol.cpp',
    'regions.cpp',
    'server.cpp',
    'window.cpp',
)
