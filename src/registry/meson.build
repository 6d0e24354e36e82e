common_sources += files(
    'counters.cpp',
    'registry.cpp',
    'settings.cpp',
    'tunables.cpp',
)
