layer_sources += files(
    'control.cpp',
    'enumerations.cpp',
    'events.cpp',
    'performance.cpp',
)
