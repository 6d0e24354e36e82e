layer_sources += files(
    'agreement.cpp',
    'communicator.cpp',
    'connect.cpp',
    'construct.cpp',
    'exchange.cpp',
    'factors.cpp',
    'hints.cpp',
    'locality.cpp',
    'tags.cpp',
    'topology.cpp',
    'tracing.cpp',
)
