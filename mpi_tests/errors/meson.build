handler_tests = executable(
    'handler_tests',
    'handler_test.cpp',
    dependencies: mpi_test_main,
    override_options: test_options,
)
mpi_jobs += {'name': 'error handlers', 'program': handler_tests, 'ranks': [2]}

exception_tests = executable(
    'exception_tests',
    'exception_test.cpp',
    dependencies: [mpi_test_main, threads],
    override_options: test_options,
)
mpi_jobs += {'name': 'exceptions from callbacks', 'program': exception_tests, 'ranks': [2, 5]}
mpi_jobs += {'name': 'exit from a callback', 'program': exception_tests, 'ranks': [2, 5], 'arguments': thread_cases}

# Python can load a sanitized library only after the sanitizers' runtime, and does not free all its memory.
sanitizer_options = []
if get_option('b_sanitize').contains('address')
    compiler = meson.get_compiler('cpp')
    name = compiler.get_id() == 'clang' ? 'libclang_rt.asan-@0@.so'.format(host_machine.cpu_family()) : 'libasan.so'
    runtime = run_command(compiler.cmd_array(), '-print-file-name=' + name, check: true).stdout().strip()
    sanitizer_options = ['-x', 'LD_PRELOAD=' + runtime, '-x', 'ASAN_OPTIONS=detect_leaks=0']
endif
test(
    'bad arguments',
    mpirun,
    args: [
        sanitizer_options,
        ['-initial-errhandler', 'mpi_errors_return', '-n', '1', python.full_path(), files('bad_arguments.py'), libmpi],
    ],
    env: pytest_environment + {'PYTHONPATH': meson.current_source_dir() / '../../bindings/generator'},
    suite: ['project', 'quick'],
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
