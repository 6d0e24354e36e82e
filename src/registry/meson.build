common_sources += files(
    'counters.cpp',
    'events.cpp',
    'registry.cpp',
    'settings.cpp',
    'tunables.cpp',
)
