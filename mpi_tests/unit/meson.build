unit_test_sources = files(
    'available_memory_test.cpp',
    'command_line_test.cpp',
    'datatype_test.cpp',
    'deadlock_test.cpp',
    'device_choice_test.cpp',
    'dynamic_test.cpp',
    'engine_test.cpp',
    'group_test.cpp',
    'inbox_test.cpp',
    'list_test.cpp',
    'lock_test.cpp',
    'main.cpp',
    'matching_test.cpp',
    'network_test.cpp',
    'op_test.cpp',
    'queue_sizes_test.cpp',
    'rma_protocol_test.cpp',
    'runs_test.cpp',
    'ring_test.cpp',
    'shareable_heap_test.cpp',
    'supervision_test.cpp',
)

recordings = []
foreach recording : ['four_boards.xml', 'twelve_blades.xml', 'two_packages.xml']
    recordings += import('fs').copyfile('topologies' / recording)
endforeach

unit_tests = executable(
    'unit_tests',
    unit_test_sources,
    recordings,
    dependencies: [layers, test_runner, tools],
    override_options: test_options,
)
test('unit', unit_tests, suite: ['unit', 'quick'], timeout: 120)
