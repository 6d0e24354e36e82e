layer_sources += files(
    'allocation.cpp',
    'atomics.cpp',
    'client.cpp',
    'create.cpp',
    'direct.cpp',
    'protocol.cpp',
    'regions.cpp',
    'server.cpp',
    'spare.cpp',
    'window.cpp',
)
