libdir_to_bindir = run_command(
    relative_path,
    get_option('prefix') / get_option('bindir'),
    get_option('prefix') / get_option('libdir'),
    check: true,
)
installation = configuration_data()
installation.set_quoted('COHORT_LIBDIR_TO_BINDIR', libdir_to_bindir.stdout())
configure_file(output: 'installation.hpp', configuration: installation)

layer_sources += files(
    'own_mpirun.cpp',
    'port.cpp',
    'port_name.cpp',
    'socket_bridge.cpp',
    'spawn.cpp',
    'spawn_hints.cpp',
    'spawner.cpp',
)
