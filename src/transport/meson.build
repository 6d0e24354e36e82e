layer_sources += files(
    'shm/doorbell.cpp',
    'shm/endpoint.cpp',
    'shm/lane.cpp',
    'shm/memory.cpp',
)
