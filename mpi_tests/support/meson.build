test_runner = declare_dependency(
    link_with: static_library('runner', 'runner.cpp', dependencies: test_headers, override_options: test_options),
    dependencies: test_headers,
)
