common_sources += files(
    'agent.cpp',
    'ancestors.cpp',
    'pmix.cpp',
    'symbols.cpp',
)
