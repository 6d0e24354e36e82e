catch2 = dependency('catch2', include_type: 'system', default_options: ['tests=false', 'werror=false'])
test_headers = declare_dependency(include_directories: '.', dependencies: catch2)

# Tests spend their time in the library; optimising them only slows the build.
test_options = ['optimization=0']

# The tests that drive commands. They find the build through MESON_BUILD_ROOT.
pytest = find_program('pytest-3', 'pytest')
pytest_environment = {'MESON_BUILD_ROOT': meson.project_build_root(), 'PYTHONDONTWRITEBYTECODE': '1'}

# `meson test --suite slow` runs the soaks and matrices that are left out here.
add_test_setup('usual', exclude_suites: 'slow', is_default: not meson.is_subproject())

subdir('support')
subdir('unit')
