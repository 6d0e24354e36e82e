project(
    'cohort', 'cpp', 'c',
    version: '0.1.0',
    license: 'BSD-3-Clause',
    meson_version: '>= 1.0',
    default_options: ['cpp_std=c++20', 'buildtype=release', 'warning_level=2', 'libdir=lib', 'pkgconfig.relocatable=true'],
)

python = find_program('python3')
threads = dependency('threads')
fmt = dependency('fmt', version: '>= 9', include_type: 'system')
hwloc = dependency('hwloc', version: '>= 2.5', include_type: 'system')
pmix = dependency('pmix', version: '>= 4.2', include_type: 'system')
json = dependency('nlohmann_json', version: '>= 3.10', include_type: 'system')
libdw = dependency('libdw', include_type: 'system')
libfabric = dependency('libfabric', version: '>= 1.14', include_type: 'system')

have_tests = get_option('tests') and not meson.is_subproject()

add_project_arguments('-DCOHORT_VERSION="@0@"'.format(meson.project_version()), language: 'cpp')

subdir('bindings/generator')
subdir('include')
relative_path = [python, '-c', 'import os, sys; print(os.path.relpath(*sys.argv[1:]), end="")']
subdir('src')
subdir('bindings/fortran')
subdir('bindings/foreign')
subdir('bindings/java')
subdir('tools')
subdir('docs/man')
if have_tests
    subdir('mpi_tests')
endif

# What a project gets that has Cohort as a subproject.
meson.override_dependency('cohort', mpi)
if have_fortran
    meson.override_dependency('cohort-fortran', mpi_fortran)
endif
meson.override_find_program('mpirun', mpirun)
