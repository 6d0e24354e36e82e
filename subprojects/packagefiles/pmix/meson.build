project('pmix', 'c', version: '5.0.8', license: 'BSD-3-Clause')

dependency('libevent_pthreads', not_found_message: 'PMIx needs libevent (libevent-dev on Debian)')
options = ['--disable-sphinx', '--disable-python-bindings', '--without-tests-examples']
libdir = get_option('prefix') / get_option('libdir')

hwloc = dependency('hwloc')
if hwloc.type_name() == 'internal'
    # PMIx's configure links against hwloc, so one from subprojects/ cannot wait for the build.
    hwloc_staging = hwloc.get_variable('staging')
    run_command('make', '-C', hwloc.get_variable('build'), 'install', 'DESTDIR=' + hwloc_staging, check: true)
    run_command('rm', hwloc_staging + libdir / 'libhwloc.la', check: true) # It names the final place, not this one.
    options += ['--with-hwloc=' + hwloc_staging + get_option('prefix'), '--with-hwloc-libdir=' + hwloc_staging + libdir]
endif

pmix = import('unstable-external_project').add_project('configure', configure_options: options, env: {'CFLAGS': '-O2'})

# Until Cohort is installed, the files are where the external project staged them.
staging = meson.current_build_dir() / 'dist'
meson.override_dependency('pmix', declare_dependency(
    dependencies: [pmix.dependency('pmix'), hwloc],
    link_args: ['-Wl,-rpath,' + staging + libdir, '-Wl,-rpath,' + libdir],
))
