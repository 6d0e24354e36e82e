layer_sources += files(
    'absent_peers.cpp',
    'alarm.cpp',
    'completion.cpp',
    'idle_processor.cpp',
    'progress.cpp',
    'sleep.cpp',
    'thread.cpp',
    'wait.cpp',
)
