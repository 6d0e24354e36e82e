layer_sources += files(
    'program_threads.cpp',
    'startup_report.cpp',
    'succession.cpp',
    'wait_monitor.cpp',
    'wait_report.cpp',
)
