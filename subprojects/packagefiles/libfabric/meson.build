project('libfabric', 'c', version: '2.6.0', license: 'BSD-2-Clause OR GPL-2.0-only')

libfabric = import('unstable-external_project').add_project(
    'configure',
    configure_options: ['--disable-static'],
    env: {'CFLAGS': '-O2'},
)

# Until Cohort is installed, the files are where the external project staged them.
staging = meson.current_build_dir() / 'dist'
libdir = get_option('prefix') / get_option('libdir')
meson.override_dependency('libfabric', declare_dependency(
    dependencies: libfabric.dependency('fabric'),
    variables: {'run_path': '@0@@1@:@1@'.format(staging, libdir)},
))
