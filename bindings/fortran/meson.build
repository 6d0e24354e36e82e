# The binding counts on how GNU Fortran names procedures and passes their arguments.

# All that mpif.h and the mpi module need. It is C++, and is also built for other MPIs' binaries.
fortran_binding_sources = files(
    'adapters.cpp',
    'arguments.cpp',
    'attributes.cpp',
    'callbacks.cpp',
    'commands.cpp',
    'common_blocks.cpp',
    'copies.cpp',
    'errors.cpp',
    'footprint.cpp',
    'handles.cpp',
    'removed.cpp',
    'section.cpp',
)

fortran_option = get_option('fortran')
have_fortran = add_languages('fortran', required: fortran_option, native: false)
if have_fortran
    fortran_compiler = meson.get_compiler('fortran')
    have_fortran = fortran_option.require(
        fortran_compiler.get_id() == 'gcc' and fortran_compiler.version().version_compare('>= 12'),
        error_message: 'the Fortran binding needs gfortran 12 or later',
    ).allowed()
endif
if not have_fortran
    subdir_done()
endif

generated_fortran = {}
foreach name : [
    'cohort_shared.f90',
    'mpi.f90',
    'mpi_ext.f90',
    'mpi_f08.f90',
    'mpi_f08_ext.f90',
    'mpif.h',
    'mpif-ext.h',
    'procedures.cpp',
]
    generated_fortran += {
        name: custom_target(
            input: name + '.in',
            output: name,
            command: [python, generate_fortran, '@INPUT@', '@OUTPUT@'],
            depend_files: [api_table, generate_fortran_modules, fortran_adapters],
            install: name.endswith('.h'),
            install_dir: get_option('includedir'),
        ),
    }
endforeach

# It must be gfortran's own header. Clang has one of that name too, for another compiler's descriptors.
fortran_headers = run_command(fortran_compiler.cmd_array(), '-print-file-name=include', check: true).stdout().strip()
configure_file(input: fortran_headers / 'ISO_Fortran_binding.h', output: 'gfortran_binding.h', copy: true)

libmpifort_abi = shared_library(
    'mpifort_abi',
    generated_fortran.get('cohort_shared.f90'),
    generated_fortran.get('mpi.f90'),
    generated_fortran.get('mpi_ext.f90'),
    generated_fortran.get('mpi_f08.f90'),
    generated_fortran.get('mpi_f08_ext.f90'),
    generated_fortran.get('procedures.cpp'),
    fortran_binding_sources,
    'buffers.cpp',
    'cohort_callbacks.f90',
    'compiler.f90',
    'descriptor.cpp',
    'special_constants.cpp',
    include_directories: 'standard',
    fortran_args: '-Wno-c-binding-type', # The standard's interfaces have default integers, which are C's int.
    dependencies: [mpi, threads],
    link_args: ['-Wl,--version-script=' + meson.current_source_dir() / 'exports.map'],
    link_depends: 'exports.map',
    version: '1.0.0',
    install: true,
    install_rpath: '$ORIGIN',
)

# Meson leaves module files in the library's private directory. These hold all that a program needs.
fortran_interfaces = [generated_fortran.get('mpif.h'), generated_fortran.get('mpif-ext.h')]
foreach name : ['mpi.mod', 'mpi_ext.mod', 'mpi_f08.mod', 'mpi_f08_ext.mod']
    fortran_interfaces += custom_target(
        output: name,
        command: ['cp', libmpifort_abi.full_path() + '.p' / name, '@OUTPUT@'],
        depends: libmpifort_abi,
        install: true,
        install_dir: get_option('includedir'),
    )
endforeach

# What an MPI program in Fortran needs.
mpi_fortran = declare_dependency(
    link_with: [libmpifort_abi, libmpi_abi],
    sources: fortran_interfaces,
    include_directories: '.',
)
