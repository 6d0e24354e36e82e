layer_sources += files(
    'allgather.cpp',
    'barrier.cpp',
    'bcast.cpp',
    'task.cpp',
    'team.cpp',
)
