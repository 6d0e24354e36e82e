catch2 = dependency('catch2', include_type: 'system')
test_headers = declare_dependency(include_directories: '.', dependencies: catch2)

# Tests spend their time in the library; optimising them only slows the build.
test_options = ['optimization=0']

subdir('support')
subdir('unit')
