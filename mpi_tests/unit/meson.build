unit_test_sources = files(
    'group_test.cpp',
    'datatype_test.cpp',
    'list_test.cpp',
    'main.cpp',
    'op_test.cpp',
)

unit_tests = executable(
    'unit_tests',
    unit_test_sources,
    dependencies: [layers, test_runner],
    override_options: test_options,
)
test('unit', unit_tests, suite: 'unit', timeout: 120)
