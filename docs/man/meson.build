# A man page for each function. tools/meson.build installs those of the commands.
function_pages = custom_target(
    input: 'MPI_Status_c2f.3',
    output: 'man3',
    command: [python, files('../../bindings/generator/man_pages.py'), meson.project_version(), '@OUTPUT@', '@INPUT@'],
    depend_files: [
        api_table,
        generate_fortran,
        generate_fortran_modules,
        files('../../bindings/api/descriptions.txt', '../../bindings/generator/descriptions.py'),
    ],
    install: true,
    install_dir: get_option('mandir'),
    install_tag: 'man',
)

# man looks in share/man beside each bin in PATH, so the build tree has one too.
build_man = meson.project_build_root() / 'share/man'
run_command('mkdir', '-p', build_man / 'man1', check: true)
run_command('ln', '-sfn', '../../docs/man/man3', build_man / 'man3', check: true)
foreach command, names : other_names
    foreach name : [command] + names
        page = meson.current_source_dir() / command + '.1'
        run_command('ln', '-sf', page, build_man / 'man1' / name + '.1', check: true)
    endforeach
endforeach
