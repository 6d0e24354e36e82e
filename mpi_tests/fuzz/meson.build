# These are compiled again, with libFuzzer's coverage. They take the place of their copies in the libraries.
fuzzed_sources = []
foreach name : [
    'src/base/fields',
    'src/base/ip_address',
    'src/control/spawn',
    'src/registry/registry',
    'src/registry/settings',
    'src/datatype/buffer',
    'src/datatype/constructors',
    'src/datatype/layout',
    'src/datatype/serialize',
    'src/dynamic/port_name',
    'src/dynamic/spawn_hints',
    'src/io/domains',
    'src/io/exchange',
    'src/io/hints',
    'src/io/view',
    'src/ipc/contact',
    'src/ipc/stream',
    'src/p2p/matching',
    'src/p2p/protocol',
    'src/p2p/receive',
    'src/p2p/send',
    'src/p2p/send_queue',
    'src/p2p/unexpected',
    'src/rma/protocol',
    'src/runtime/pmi_client',
    'src/transport/ofi/address',
    'tools/mpirun/agent_protocol',
    'tools/mpirun/agent_reports',
    'tools/mpirun/wait_state_mirror',
    'tools/mpirun/cpu_list',
    'tools/mpirun/hosts',
    'tools/mpirun/mapping_text',
    'tools/mpirun/option_table',
    'tools/mpirun/needed_libraries',
    'tools/mpirun/options',
    'tools/mpirun/rank_file',
    'tools/mpirun/text_file',
]
    fuzzed_sources += files('../..' / name + '.cpp')
endforeach

# Only Clang can link it, but every build describes it to clang-tidy.
with_fuzzer = meson.get_compiler('cpp').get_id() == 'clang' ? ['-fsanitize=fuzzer'] : []
fuzz = executable(
    'fuzz',
    'fuzz.cpp',
    with_fuzzer == [] ? [] : fuzzed_sources,
    include_directories: '..',
    dependencies: [layers, tools],
    cpp_args: with_fuzzer,
    link_args: with_fuzzer,
    override_options: ['optimization=1'],
    build_by_default: false,
)
