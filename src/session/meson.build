layer_sources += files(
    'process_sets.cpp',
    'session.cpp',
    'world.cpp',
)
