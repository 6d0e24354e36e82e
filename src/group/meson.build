layer_sources += files(
    'algebra.cpp',
    'group.cpp',
    'progression.cpp',
)
