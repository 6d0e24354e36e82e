layer_sources += files(
    'ofi/beacon.cpp',
    'ofi/card.cpp',
    'ofi/endpoint.cpp',
    'ofi/library.cpp',
    'ofi/link.cpp',
    'ofi/port.cpp',
    'ofi/provider.cpp',
    'shm/doorbell.cpp',
    'shm/endpoint.cpp',
    'shm/lane.cpp',
    'shm/memory.cpp',
    'shm/stores.cpp',
)
