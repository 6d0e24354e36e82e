layer_sources += files(
    'buffer.cpp',
    'constructors.cpp',
    'datatype.cpp',
    'external32.cpp',
    'kernels.cpp',
    'kinds.cpp',
    'layout.cpp',
    'op.cpp',
    'predefined.cpp',
    'rescale.cpp',
    'serialize.cpp',
    'signature.cpp',
)
