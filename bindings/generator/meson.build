api_table = files(
    '../api/callbacks.txt',
    '../api/constants.txt',
    '../api/extension_constants.txt',
    '../api/extension_functions.txt',
    '../api/functions.txt',
    'table.py',
)
api_bodies = files('../api/bodies.txt')
fortran_adapters = files('../api/fortran_adapters.txt')
generate_header = files('header.py')
generate_entry_points = files('entry_points.py')
generate_observed_calls = files('observed_calls.py')
generate_fortran = files('fortran.py')
generate_fortran_modules = files('fortran_arguments.py', 'fortran_procedures.py', 'fortran_footprint.py')
generate_java = files('java.py')
generate_typed_buffers = files('typed_buffers.py')
foreign_tables = files('../api/abi_mpich.txt', '../api/abi_openmpi.txt', 'foreign_table.py', 'foreign_functions.py')
generate_foreign = files('foreign.py')
