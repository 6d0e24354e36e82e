common_sources += files(
    'agent.cpp',
    'ancestors.cpp',
    'pmix.cpp',
    'profile_record.cpp',
    'spawn.cpp',
    'symbols.cpp',
)
