# Each chapter holds the bodies of some MPI functions, and ends by including their generated entry points.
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
    'environment',
    'error',
    'generalized_request',
    'group',
    'info',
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
    'topology',
    'wait',
    'window',
]

api_sources = files(
    'arguments.cpp',
    'buffer.cpp',
    'collective_arguments.cpp',
    'error_codes.cpp',
    'handles.cpp',
    'integer_handles.cpp',
    'lifetime.cpp',
    'point_to_point.cpp',
    'raise.cpp',
    'unsupported.cpp',
)

chapter_sources = []
foreach chapter : chapters
    chapter_sources += files(chapter + '.cpp')
    api_sources += custom_target(
        input: chapter + '.cpp',
        output: chapter + '.inc',
        command: [python, generate_entry_points, 'chapter', '@OUTPUT@', '@INPUT@'],
        depend_files: api_table,
    )
endforeach
api_sources += chapter_sources

api_sources += custom_target(
    input: chapter_sources,
    output: 'unsupported.inc',
    command: [python, generate_entry_points, 'unsupported', '@OUTPUT@', '@INPUT@'],
    depend_files: api_table,
)
