/// What the binding needs of the JVM beyond the generated calls: class mpi.Native, exceptions and user operations.
#include "conversions.hpp"

#include <cstdlib>
#include <cstring>

namespace cohort::java {

jfieldID handle_field;

namespace {

struct Method {
    jclass owner;
    jmethodID id;
};

JavaVM* machine;
Method new_exception;
Method apply_reduction;

jclass lasting_class(JNIEnv* env, const char* name) {
    return static_cast<jclass>(env->NewGlobalRef(env->FindClass(name)));
}

/// Pins an array in a JNI critical region, which blocks the garbage collector. Only plain copying may happen there.
class Pinned {
public:
    enum Access : jint { Read = JNI_ABORT, Write = 0 };

    Pinned(JNIEnv* env, Location location, Access access)
        : env_(env), location_(location), access_(access),
          base_(location.array ? env->GetPrimitiveArrayCritical(location.array, nullptr) : nullptr) {}
    ~Pinned() {
        if (location_.array)
            env_->ReleasePrimitiveArrayCritical(location_.array, base_, access_);
    }

    char* get() const { return reinterpret_cast<char*>(reinterpret_cast<jlong>(base_) + location_.offset); }

private:
    JNIEnv* env_;
    Location location_;
    Access access_;
    void* base_;
};

/// The one MPI_User_function. Java tells the reductions apart by their datatypes.
void reduce_in_java(void* in, void* in_out, int* count, MPI_Datatype* type) {
    JNIEnv* env = nullptr;
    machine->AttachCurrentThreadAsDaemon(reinterpret_cast<void**>(&env), nullptr); // Any thread may make progress.
    if (env->ExceptionCheck())
        return;
    env->CallStaticVoidMethod(apply_reduction.owner, apply_reduction.id, reinterpret_cast<jlong>(*type),
                              reinterpret_cast<jlong>(in), reinterpret_cast<jlong>(in_out), *count);
    env->ExceptionCheck(); // -Xcheck:jni requires this. Only the JVM's own errors get here, and they stay pending.
}

} // namespace

void copy(JNIEnv* env, Location from, Location to, jlong bytes) {
    const Pinned source(env, from, Pinned::Read);
    const Pinned target(env, to, Pinned::Write);
    std::memcpy(target.get(), source.get(), bytes);
}

void raise(JNIEnv* env, int code) {
    if (env->ExceptionCheck())
        return;
    if (jobject exception = env->NewObject(new_exception.owner, new_exception.id, code))
        env->Throw(static_cast<jthrowable>(exception));
}

extern "C" {

JNIEXPORT jint JNI_OnLoad(JavaVM* vm, void* /*reserved*/) {
    // An error that belongs to no object, such as a freed handle, must become an exception too.
    setenv("COHORT_INITIAL_ERRHANDLER", "mpi_errors_return", /*overwrite=*/0);

    machine = vm;
    JNIEnv* env = nullptr;
    vm->GetEnv(reinterpret_cast<void**>(&env), JNI_VERSION_10);
    handle_field = env->GetFieldID(env->FindClass("mpi/Handle"), "handle", "J");
    new_exception.owner = lasting_class(env, "mpi/MPIException");
    new_exception.id = env->GetMethodID(new_exception.owner, "<init>", "(I)V");
    apply_reduction.owner = lasting_class(env, "mpi/Reduction");
    apply_reduction.id = env->GetStaticMethodID(apply_reduction.owner, "apply", "(JJJI)V");
    return JNI_VERSION_10;
}

JNIEXPORT jlong JNICALL Java_mpi_Native_userFunction(JNIEnv* /*env*/, jclass /*owner*/) {
    return reinterpret_cast<jlong>(&reduce_in_java);
}

JNIEXPORT jlong JNICALL Java_mpi_Native_addressOf(JNIEnv* env, jclass /*owner*/, jobject buffer) {
    return reinterpret_cast<jlong>(env->GetDirectBufferAddress(buffer));
}

JNIEXPORT jlong JNICALL Java_mpi_Native_allocate(JNIEnv* env, jclass /*owner*/, jlong bytes) {
    void* memory = std::malloc(bytes);
    if (!memory)
        raise(env, MPI_ERR_NO_MEM);
    return reinterpret_cast<jlong>(memory);
}

JNIEXPORT void JNICALL Java_mpi_Native_free(JNIEnv* /*env*/, jclass /*owner*/, jlong address) {
    std::free(reinterpret_cast<void*>(address));
}

JNIEXPORT void JNICALL Java_mpi_Native_copy(JNIEnv* env, jclass /*owner*/, jarray from, jlong from_offset, jarray to,
                                            jlong to_offset, jlong bytes) {
    copy(env, {from, from_offset}, {to, to_offset}, bytes);
}

JNIEXPORT void JNICALL Java_mpi_Native_copyChanges(JNIEnv* env, jclass /*owner*/, jlong now, jlong before, jarray to,
                                                   jlong to_offset, jlong bytes) {
    const auto* current = reinterpret_cast<const char*>(now);
    const auto* original = reinterpret_cast<const char*>(before);
    const Pinned pinned(env, {to, to_offset}, Pinned::Write);
    char* target = pinned.get();
    for (jlong at = 0; at < bytes; ++at)
        if (current[at] != original[at])
            target[at] = current[at];
}
}

} // namespace cohort::java
