# Each chapter holds the bodies of some MPI functions, and ends by including their generated entry points.
# bindings/api/bodies.txt says which.
chapters = [
    'abi',
    'attribute',
    'buffered_send',
    'collective',
    'collective_all',
    'collective_neighborhood',
    'collective_reduction',
    'communicator',
    'communicator_constructors',
    'datatype',
    'datatype_constructors',
    'dynamic_processes',
    'environment',
    'error',
    'fault_tolerance',
    'file',
    'file_access',
    'generalized_request',
    'group',
    'info',
    'name_service',
    'one_sided',
    'op',
    'pack',
    'partitioned',
    'receive',
    'request',
    'send',
    'send_receive',
    'session',
    'status',
    'tool',
    'tool_control',
    'tool_event',
    'tool_performance',
    'topology',
    'wait',
    'window',
]

api_sources = files(
    'arguments.cpp',
    'buffer.cpp',
    'call_arguments.cpp',
    'checked_call.cpp',
    'checked_collective.cpp',
    'checked_handles.cpp',
    'collective_arguments.cpp',
    'error_codes.cpp',
    'handles.cpp',
    'integer_handles.cpp',
    'lifetime.cpp',
    'observed_call.cpp',
    'point_to_point.cpp',
    'raise.cpp',
    'tool_entry.cpp',
)

entry_point_files = []
foreach chapter : chapters
    api_sources += files(chapter + '.cpp')
    entry_point_files += chapter + '.inc'
endforeach

api_sources += custom_target(
    'entry_points',
    output: entry_point_files,
    command: [python, generate_entry_points, '@OUTPUT@'],
    depend_files: [api_table, api_bodies, generate_observed_calls],
)
