layer_sources += files(
    'allgather.cpp',
    'alltoall.cpp',
    'barrier.cpp',
    'bcast.cpp',
    'gather.cpp',
    'hosts.cpp',
    'inter.cpp',
    'reduce.cpp',
    'reduce_scatter.cpp',
    'scan.cpp',
    'task.cpp',
    'team.cpp',
)
