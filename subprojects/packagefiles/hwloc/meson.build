project('hwloc', 'c', version: '2.13.0', license: 'BSD-3-Clause')

# Cohort asks only about cores, caches and memory.
hwloc = import('unstable-external_project').add_project(
    'configure',
    configure_options: ['--disable-io', '--disable-cairo', '--disable-libxml2', '--disable-libudev', '--disable-readme'],
    env: {'CFLAGS': '-O2'},
)

# Until Cohort is installed, the files are where the external project staged them.
build = meson.current_build_dir() / 'build'
staging = meson.current_build_dir() / 'dist'
libdir = get_option('prefix') / get_option('libdir')
meson.override_dependency('hwloc', declare_dependency(
    dependencies: hwloc.dependency('hwloc'),
    link_args: ['-Wl,-rpath,' + staging + libdir, '-Wl,-rpath,' + libdir],
    variables: {'build': build, 'staging': staging},
))
