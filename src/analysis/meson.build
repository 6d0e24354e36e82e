layer_sources += files(
    'analysis.cpp',
    'bounds_check.cpp',
    'buffer_check.cpp',
    'call_sites.cpp',
    'collective_check.cpp',
    'message_check.cpp',
    'misuse.cpp',
    'profile_delivery.cpp',
    'profiler.cpp',
    'recorder.cpp',
    'type_signature.cpp',
)
