# The commands. They find the headers and libraries relative to themselves, in the build tree and once installed.
tool_definitions = {
    'BUILT_WITH': '@0@ @1@, optimization @2@'.format(
        meson.get_compiler('cpp').get_id(),
        meson.get_compiler('cpp').version(),
        get_option('optimization'),
    ),
    'LIBFABRIC_VERSION': libfabric.version(),
}
foreach folder : ['includedir', 'libdir']
    path = run_command(
        relative_path,
        get_option('prefix') / get_option(folder),
        get_option('prefix') / get_option('bindir'),
        check: true,
    )
    tool_definitions += {'BINDIR_TO_' + folder.to_upper(): path.stdout()}
endforeach
foreach language : ['c', 'cpp'] + (have_fortran ? ['fortran'] : [])
    # Meson puts a compiler cache in front by itself; the wrappers' users may have none.
    words = []
    foreach word : meson.get_compiler(language).cmd_array()
        if not word.endswith('ccache')
            words += word
        endif
    endforeach
    # A sanitized library needs the sanitizers' runtime in every program.
    if get_option('b_sanitize') != 'none'
        words += '-fsanitize=' + get_option('b_sanitize')
        if language == 'c' and meson.get_compiler('c').get_id() == 'clang'
            words += ['-fsanitize-link-c++-runtime', '--start-no-unused-arguments', '-lstdc++', '--end-no-unused-arguments']
        endif
    endif
    tool_definitions += {language.to_upper() + '_COMPILER': ' '.join(words)}
endforeach

tool_configuration = configuration_data()
foreach name, value : tool_definitions
    tool_configuration.set_quoted('COHORT_' + name, value)
endforeach
configure_file(output: 'configuration.hpp', configuration: tool_configuration)

# Only a build tree has this file.
configure_file(output: 'cohort-build-tree', configuration: configuration_data())

profile_page = custom_target(
    output: 'profile_page.inc',
    input: files(
        'profile/page/page.html',
        'profile/page/page.css',
        'profile/page/common.js',
        'profile/page/summary.js',
        'profile/page/timeline.js',
        'profile/page/matrix.js',
    ),
    command: [python, files('profile/embed_page.py'), '@OUTPUT@', '@INPUT@'],
)

tools_library = static_library(
    'cohort_tools',
    'common/command.cpp',
    'common/cpu_quota.cpp',
    'common/environment.cpp',
    'common/installation.cpp',
    'common/java.cpp',
    'common/machine.cpp',
    'mpirun/agent.cpp',
    'mpirun/agent_binding.cpp',
    'mpirun/agent_protocol.cpp',
    'mpirun/agent_reports.cpp',
    'mpirun/wait_state_mirror.cpp',
    'mpirun/allocation.cpp',
    'mpirun/analysis.cpp',
    'mpirun/casualties.cpp',
    'mpirun/cpu_list.cpp',
    'mpirun/deadlock.cpp',
    'mpirun/executable.cpp',
    'mpirun/external_launcher.cpp',
    'mpirun/failure_log_writer.cpp',
    'mpirun/foreign_options.cpp',
    'mpirun/forwarder.cpp',
    'mpirun/hang_report.cpp',
    'mpirun/hosts.cpp',
    'mpirun/input.cpp',
    'mpirun/launcher_process.cpp',
    'mpirun/layout.cpp',
    'mpirun/local_ranks.cpp',
    'mpirun/mapping_text.cpp',
    'mpirun/needed_libraries.cpp',
    'mpirun/option_table.cpp',
    'mpirun/options.cpp',
    'mpirun/outcome.cpp',
    'mpirun/output.cpp',
    'mpirun/parent.cpp',
    'mpirun/placement.cpp',
    'mpirun/processes.cpp',
    'mpirun/prrte.cpp',
    'mpirun/prrte_log.cpp',
    'mpirun/prrte_watchdog.cpp',
    'mpirun/rank_environment.cpp',
    'mpirun/rank_file.cpp',
    'mpirun/rank_records.cpp',
    'mpirun/remote_ranks.cpp',
    'mpirun/server.cpp',
    'mpirun/signal_relay.cpp',
    'mpirun/slots.cpp',
    'mpirun/slurm.cpp',
    'mpirun/slurm_binding.cpp',
    'mpirun/spawned_job.cpp',
    'mpirun/spawner.cpp',
    'mpirun/supervisor.cpp',
    'mpirun/text_file.cpp',
    'profile/atomic_file.cpp',
    'profile/clocks.cpp',
    'profile/findings.cpp',
    'profile/job_profile.cpp',
    'profile/json.cpp',
    'profile/page.cpp',
    'profile/report.cpp',
    'profile/screen.cpp',
    'profile/wording.cpp',
    profile_page,
    dependencies: [common, hwloc, json],
)
tools = declare_dependency(link_with: tools_library, include_directories: '.', dependencies: [common, hwloc])

mpirun = executable('mpirun', 'mpirun/main.cpp', 'mpirun/pmix_handshake.cpp', dependencies: tools, install: true)
typed_buffers = custom_target(
    output: 'typed_buffers.inc',
    command: [python, generate_typed_buffers, '@OUTPUT@'],
    depend_files: api_table,
)
mpicc = executable(
    'mpicc',
    'wrappers/datatype_flow.cpp',
    'wrappers/main.cpp',
    'wrappers/parse_tree.cpp',
    'wrappers/promotion.cpp',
    typed_buffers,
    dependencies: tools,
    install: true,
)
cohort_info = executable('cohort-info', 'info/main.cpp', dependencies: tools, install: true)

# Meson tries each usual name of a wrapper and takes the highest version, so any that is missing could find another MPI.
fortran_names = have_fortran ? ['mpifort', 'mpif90', 'mpif77'] : []
other_names = {
    'mpirun': ['mpiexec'],
    'mpicc': ['mpicc_abi', 'mpicxx', 'mpic++', 'mpiCC', 'mpicxx_abi'] + fortran_names,
    'cohort-info': [],
}
if have_java
    mpijavac = executable('mpijavac', 'wrappers/mpijavac.cpp', dependencies: tools, install: true)
    other_names += {'mpijavac': []}
    install_man('../docs/man/mpijavac.1')
endif

# bin/ in the build tree has every command under every name, as an installed tree does.
build_bin = meson.project_build_root() / 'bin'
run_command('mkdir', '-p', build_bin, check: true)
foreach command, names : other_names
    foreach name : [command] + names
        run_command('ln', '-sf', '../tools' / command, build_bin / name, check: true)
    endforeach
    foreach name : names
        install_symlink(name, pointing_to: command, install_dir: get_option('bindir'))
    endforeach
endforeach

install_man('../docs/man/cohort-info.1', '../docs/man/mpicc.1', '../docs/man/mpirun.1')
foreach command, names : other_names
    foreach name : names
        install_symlink(name + '.1', pointing_to: command + '.1', install_dir: get_option('mandir') / 'man1')
    endforeach
endforeach

pkg_config = import('pkgconfig')
pkg_config.generate(
    name: 'Cohort',
    filebase: 'cohort',
    description: 'An implementation of MPI',
    libraries: ['-L${libdir}', '-Wl,-rpath,${libdir}', '-lmpi_abi'],
)
if have_fortran
    pkg_config.generate(
        name: 'Cohort for Fortran',
        filebase: 'cohort-fortran',
        description: 'The Fortran binding of an implementation of MPI',
        libraries: ['-L${libdir}', '-Wl,-rpath,${libdir}', '-lmpifort_abi', '-lmpi_abi'],
    )
endif

if have_tests
    subdir('benchmark')
endif
