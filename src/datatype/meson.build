layer_sources += files(
    'buffer.cpp',
    'constructors.cpp',
    'datatype.cpp',
    'kernels.cpp',
    'layout.cpp',
    'op.cpp',
    'predefined.cpp',
)
