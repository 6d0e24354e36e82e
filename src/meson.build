# From fmt 12 on, <fmt/core.h> offers fmt::format only when asked.
internal_arguments = ['-DFMT_DEPRECATED_HEAVY_CORE']
if not get_option('assertions')
    internal_arguments += '-DNDEBUG'
endif
if get_option('b_sanitize') != 'none'
    internal_arguments += '-DCOHORT_SANITIZED'
endif
internal_headers = declare_dependency(
    include_directories: '.',
    compile_args: internal_arguments,
    dependencies: [mpi_headers, fmt, threads],
)

# libdw is loaded only for a backtrace or a report of a hang, so nothing links it.
libdw_headers = libdw.partial_dependency(compile_args: true, includes: true)
# Likewise libfabric, which is loaded only when a peer needs it.
libfabric_headers = libfabric.partial_dependency(compile_args: true, includes: true, sources: true)

# What the MPI library and the commands both link, lowest layer first.
common_sources = []
subdir('base')
subdir('registry')
subdir('ipc')
subdir('control')

common_dependencies = [internal_headers, pmix, libdw_headers]
common_library = static_library(
    'cohort_common',
    common_sources,
    dependencies: common_dependencies,
    gnu_symbol_visibility: 'hidden',
    pic: true,
)
common = declare_dependency(link_with: common_library, dependencies: common_dependencies)

# The other layers below the API, lowest first. Unit tests link them too.
layer_sources = []
subdir('objects')
subdir('runtime')
subdir('group')
subdir('datatype')
subdir('progress')
subdir('transport')
subdir('engine')
subdir('p2p')
subdir('coll')
subdir('comm')
subdir('rma')
subdir('diagnostics')
subdir('dynamic')
subdir('io')
subdir('analysis')
subdir('session')
subdir('tool')

layer_dependencies = [common, hwloc, libfabric_headers]
layers_library = static_library(
    'cohort_layers',
    layer_sources,
    dependencies: layer_dependencies,
    gnu_symbol_visibility: 'hidden',
    pic: true,
)
layers = declare_dependency(link_with: layers_library, dependencies: layer_dependencies)

subdir('api')

libmpi_abi = shared_library(
    'mpi_abi',
    api_sources,
    dependencies: layers,
    gnu_symbol_visibility: 'hidden',
    link_args: ['-Wl,--version-script=' + meson.current_source_dir() / 'exports.map'],
    link_depends: 'exports.map',
    version: '1.0.0',
    install: true,
)
libmpi = custom_target(
    output: 'libmpi.so',
    command: ['ln', '-sf', 'libmpi_abi.so', '@OUTPUT@'],
    depends: libmpi_abi,
    build_by_default: true,
)
install_symlink('libmpi.so', pointing_to: 'libmpi_abi.so', install_dir: get_option('libdir'))

# What an MPI program needs.
mpi = declare_dependency(link_with: libmpi_abi, dependencies: mpi_headers)
