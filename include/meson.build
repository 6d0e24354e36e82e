mpi_h = custom_target(
    input: 'mpi.h.in',
    output: 'mpi.h',
    command: [python, generate_header, '@INPUT@', '@OUTPUT@'],
    depend_files: api_table,
    install: true,
    install_dir: get_option('includedir'),
)

mpi_headers = declare_dependency(sources: mpi_h, include_directories: '.')
