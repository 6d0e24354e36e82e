layer_sources += files(
    'communicator.cpp',
    'construct.cpp',
)
