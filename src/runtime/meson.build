layer_sources += files(
    'abort.cpp',
    'debugging.cpp',
    'fortran_output.cpp',
    'hardware.cpp',
    'launcher.cpp',
    'lifeline.cpp',
    'name_service.cpp',
    'nesting.cpp',
    'pmix_exchange.cpp',
    'pmix_launcher.cpp',
    'wait_states.cpp',
)
