common_sources += files(
    'agent.cpp',
    'ancestors.cpp',
    'pmix.cpp',
    'spawn.cpp',
    'symbols.cpp',
)
