layer_sources += files(
    'session.cpp',
    'world.cpp',
)
