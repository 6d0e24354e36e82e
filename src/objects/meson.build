layer_sources += files(
    'attributes.cpp',
    'info.cpp',
)
