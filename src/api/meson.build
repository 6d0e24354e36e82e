# Each chapter holds the bodies of some MPI functions, and ends by including their generated entry points.
chapters = [
    'attribute',
    'datatype',
    'datatype_constructors',
    'datatype_counts',
    'group',
    'info',
    'op',
    'pack',
]

api_sources = files(
    'arguments.cpp',
    'buffer.cpp',
    'handles.cpp',
    'lifetime.cpp',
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
