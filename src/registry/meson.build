common_sources += files(
    'settings.cpp',
)
