layer_sources += files(
    'allocation.cpp',
    'atomics.cpp',
    'client.cpp',
    'create.cpp',
    'direct.cpp',
    'order.cpp',
    'regions.cpp',
    'server.cpp',
    'spare.cpp',
    'window.cpp',
)
