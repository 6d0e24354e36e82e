c_headers = []
foreach name : ['mpi.h', 'mpi-ext.h']
    c_headers += custom_target(
        input: name + '.in',
        output: name,
        command: [python, generate_header, '@INPUT@', '@OUTPUT@'],
        depend_files: api_table,
        install: true,
        install_dir: get_option('includedir'),
    )
endforeach
mpi_headers = declare_dependency(sources: c_headers, include_directories: '.')

install_headers('mpi.hpp')
install_subdir('cohort', install_dir: get_option('includedir'))
# The build tree's wrappers look for every header beside mpi.h.
run_command('ln', '-sf', files('mpi.hpp'), meson.current_source_dir() / 'cohort', meson.current_build_dir(), check: true)
