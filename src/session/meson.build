layer_sources += files(
    'notice.cpp',
    'process_sets.cpp',
    'session.cpp',
    'startup_report.cpp',
    'succession.cpp',
    'wait_report.cpp',
    'world.cpp',
)
