layer_sources += files(
    'communicator.cpp',
    'connect.cpp',
    'construct.cpp',
    'exchange.cpp',
    'locality.cpp',
)
