layer_sources += files(
    'absent_peers.cpp',
    'alarm.cpp',
    'completion.cpp',
    'idle_processor.cpp',
    'periodic.cpp',
    'progress.cpp',
    'sleep.cpp',
    'thread.cpp',
    'wait.cpp',
)
