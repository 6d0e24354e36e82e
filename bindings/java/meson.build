java_option = get_option('java')
have_java = add_languages('java', required: java_option, native: false)
if have_java
    javac = meson.get_compiler('java')
    jar = find_program('jar', required: java_option)
    jni = dependency('jni', required: java_option, include_type: 'system')
    have_java = java_option.require(
        javac.version().version_compare('>= 17') and jar.found() and jni.found(),
        error_message: 'the Java binding needs a JDK of version 17 or later',
    ).allowed()
endif
if not have_java
    subdir_done()
endif

java_sources = files(
    'mpi/Arguments.java',
    'mpi/Attributes.java',
    'mpi/Call.java',
    'mpi/CartComm.java',
    'mpi/CartParms.java',
    'mpi/Collectives.java',
    'mpi/Comm.java',
    'mpi/CommBase.java',
    'mpi/Copy.java',
    'mpi/Count.java',
    'mpi/Datatype.java',
    'mpi/DistGraphNeighbors.java',
    'mpi/DoubleComplex.java',
    'mpi/DoubleInt.java',
    'mpi/Element.java',
    'mpi/Errhandler.java',
    'mpi/File.java',
    'mpi/FileView.java',
    'mpi/FloatComplex.java',
    'mpi/FloatInt.java',
    'mpi/Freeable.java',
    'mpi/GraphComm.java',
    'mpi/GraphParms.java',
    'mpi/Group.java',
    'mpi/Handle.java',
    'mpi/Info.java',
    'mpi/Int2.java',
    'mpi/Intercomm.java',
    'mpi/Intracomm.java',
    'mpi/LongInt.java',
    'mpi/MPI.java',
    'mpi/MPIException.java',
    'mpi/Message.java',
    'mpi/Native.java',
    'mpi/Op.java',
    'mpi/PointToPoint.java',
    'mpi/Prequest.java',
    'mpi/Reduction.java',
    'mpi/Reductions.java',
    'mpi/Request.java',
    'mpi/Session.java',
    'mpi/ShiftParms.java',
    'mpi/ShortInt.java',
    'mpi/Span.java',
    'mpi/Status.java',
    'mpi/Struct.java',
    'mpi/UserFunction.java',
    'mpi/Version.java',
    'mpi/Win.java',
)

generated_java = {}
foreach name : ['C.java', 'Constants.java', 'functions.cpp']
    generated_java += {
        name: custom_target(
            input: [name + '.in', java_sources],
            output: name,
            command: [python, generate_java, '@OUTPUT@', '@INPUT@'],
            depend_files: api_table,
        ),
    }
endforeach

make_jar = [find_program('make_jar.sh'), javac.cmd_array()[0], jar, '@OUTPUT@', '--release', '17', '-g', '-Xlint:all']
if get_option('werror')
    make_jar += '-Werror'
endif

mpi_jar = custom_target(
    input: [java_sources, generated_java.get('C.java'), generated_java.get('Constants.java')],
    output: 'mpi.jar',
    command: [make_jar, '@INPUT@'],
    install: true,
    install_dir: get_option('libdir'),
)

# The jar loads this from its own folder.
libmpijava = shared_library(
    'mpijava',
    'native.cpp',
    generated_java.get('functions.cpp'),
    dependencies: [mpi, jni],
    gnu_symbol_visibility: 'hidden',
    install: true,
    install_rpath: '$ORIGIN',
)
