handler_tests = executable('handler_tests', 'handler_test.cpp', dependencies: mpi_test_main, override_options: test_options)
mpi_jobs += {'name': 'error handlers', 'program': handler_tests, 'ranks': [2]}

# Python cannot load a library that was built with a sanitizer, so this is not among the jobs above.
test(
    'bad arguments',
    mpirun,
    args: ['-initial-errhandler', 'mpi_errors_return', '-n', '1', python.full_path(), files('bad_arguments.py'), libmpi],
    env: pytest_environment + {'PYTHONPATH': meson.current_source_dir() / '../../bindings/generator'},
    suite: 'project',
    timeout: 120,
)

test(
    'failures over the network',
    pytest,
    args: ['-q', files('test_network.py')],
    env: pytest_environment + {'PYTHONPATH': meson.current_source_dir() / '../hosts'},
    depends: launcher_needs,
    suite: 'hosts',
    timeout: 600,
)
