project('fmt', 'cpp', version: '9.1.0', license: 'MIT', default_options: ['werror=false'])

fmt = static_library(
    'fmt',
    'src/format.cc',
    'src/os.cc',
    include_directories: 'include',
    gnu_symbol_visibility: 'hidden',
    pic: true,
)
meson.override_dependency('fmt', declare_dependency(link_with: fmt, include_directories: 'include'))
