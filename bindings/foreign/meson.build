# The libraries that stand in for other MPIs' own, and the auditor that makes programs load them.
foreign_folder = get_option('libdir') / 'cohort'
foreign_exports = ['-Wl,--version-script=' + meson.current_source_dir() / 'exports.map']

foreign_libraries = []
if host_machine.cpu_family() in ['x86_64', 'aarch64'] # It makes system calls by itself.
    foreign_libraries += shared_module(
        'audit',
        'audit/replacements.cpp',
        'audit/static_tls.cpp',
        name_prefix: '',
        cpp_args: ['-ffreestanding', '-fno-builtin', '-fno-exceptions', '-fno-stack-protector', '-U_GLIBCXX_ASSERTIONS'],
        gnu_symbol_visibility: 'hidden',
        link_args: ['-nostdlib', '-Wl,--no-undefined'],
        override_options: ['b_sanitize=none', 'b_coverage=false', 'optimization=2'],
        install: true,
        install_dir: foreign_folder,
    )
endif

foreach family : ['mpich', 'openmpi']
    generated = {}
    foreach name : ['constants.hpp', 'functions.cpp', 'fortran_mpi.h', 'procedures.cpp']
        generated += {
            name: custom_target(
                input: name + '.in',
                output: family + '_' + name,
                command: [python, generate_foreign, family, '@INPUT@', '@OUTPUT@'],
                depend_files: [api_table, foreign_tables, generate_fortran_modules, fortran_adapters],
            ),
        }
    endforeach

    for_c = shared_library(
        'mpi_for_' + family,
        generated['constants.hpp'],
        generated['functions.cpp'],
        'adapters.cpp',
        'arguments.cpp',
        'callbacks.cpp',
        'error_codes.cpp',
        'library.cpp',
        'outside_abi.cpp',
        family / 'symbols.cpp',
        include_directories: family,
        cpp_args: '-DCONSTANTS="@0@_constants.hpp"'.format(family),
        dependencies: [mpi_headers, threads],
        gnu_symbol_visibility: 'hidden',
        link_args: foreign_exports,
        link_depends: 'exports.map',
        install: true,
        install_dir: foreign_folder,
    )
    for_fortran = shared_library(
        'mpi_for_@0@_fortran'.format(family),
        generated['fortran_mpi.h'],
        generated['procedures.cpp'],
        fortran_binding_sources,
        include_directories: family,
        cpp_args: ['-include', generated['fortran_mpi.h'].full_path()],
        dependencies: [mpi_headers, threads],
        link_with: for_c,
        link_args: foreign_exports,
        link_depends: 'exports.map',
        install: true,
        install_dir: foreign_folder,
        install_rpath: '$ORIGIN',
    )
    foreign_libraries += [for_c, for_fortran]
endforeach
