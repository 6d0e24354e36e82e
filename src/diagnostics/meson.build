layer_sources += files(
    'process_report.cpp',
    'program_threads.cpp',
    'traffic.cpp',
    'wait_monitor.cpp',
    'wait_report.cpp',
)
