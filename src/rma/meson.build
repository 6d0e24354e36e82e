layer_sources += files(
    'allocation.cpp',
    'atomics.cpp',
    'cached_segment.cpp',
    'create.cpp',
    'message_backend.cpp',
    'protocol.cpp',
    'regions.cpp',
    'shared_memory_backend.cpp',
    'target_handler.cpp',
    'window.cpp',
)
