api_table = files('../api/callbacks.txt', '../api/constants.txt', '../api/functions.txt', 'table.py')
generate_header = files('header.py')
generate_entry_points = files('entry_points.py')
