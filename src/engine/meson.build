layer_sources += files(
    'engine.cpp',
    'peer.cpp',
    'process_monitor.cpp',
    'process_table.cpp',
    'transports.cpp',
)
