/// Turns Java arguments into C ones for the length of a call, and an error code into an exception.
///
/// Everything is copied, so no Java memory is pinned while MPI runs, and the collector is free to work. Whether an
/// array is long enough has been checked in Java. An exception that is already pending is left as it is.
#pragma once

#include <jni.h>
#include <mpi.h>

#include <algorithm>
#include <deque>
#include <memory>
#include <new>
#include <type_traits>
#include <vector>

namespace cohort::java {

/// mpi.Handle.handle
extern jfieldID handle_field;

/// A byte of a primitive array; or, without an array, an address.
struct Location {
    jarray array;
    jlong offset;
};

inline Location location_of(const void* address) {
    return {nullptr, reinterpret_cast<jlong>(address)};
}

void copy(JNIEnv* env, Location from, Location to, jlong bytes);

void raise(JNIEnv* env, int code);

template <typename Call>
void checked(JNIEnv* env, const Call& call) {
    try {
        if (const int code = call(); code != MPI_SUCCESS)
            raise(env, code);
    } catch (const std::bad_alloc&) {
        raise(env, MPI_ERR_NO_MEM);
    }
}

/// A null reference becomes a handle that the library refuses.
template <typename Handle>
Handle handle_of(JNIEnv* env, jobject object) {
    return reinterpret_cast<Handle>(object ? env->GetLongField(object, handle_field) : 0);
}

inline void set_handle(JNIEnv* env, jobject object, const void* handle) {
    if (object && !env->ExceptionCheck())
        env->SetLongField(object, handle_field, reinterpret_cast<jlong>(handle));
}

/// A handle that the call may change.
template <typename Handle>
class Field {
public:
    Field(JNIEnv* env, jobject object) : env_(env), object_(object), handle_(handle_of<Handle>(env, object)) {}
    ~Field() { set_handle(env_, object_, handle_); }

    operator Handle*() { return &handle_; }

private:
    JNIEnv* env_;
    jobject object_;
    Handle handle_;
};

/// The handles of an array of objects, which get them back unless they are const.
template <typename Handle>
class Handles {
public:
    Handles(JNIEnv* env, jobjectArray objects)
        : env_(env), objects_(objects), handles_(objects ? env->GetArrayLength(objects) : 0) {
        for_each([&](jobject object, Value& handle) { handle = handle_of<Value>(env, object); });
    }
    ~Handles() {
        if constexpr (!std::is_const_v<Handle>)
            for_each([&](jobject object, Value handle) { set_handle(env_, object, handle); });
    }

    operator Handle*() { return handles_.data(); }

private:
    using Value = std::remove_const_t<Handle>;

    template <typename Action>
    void for_each(const Action& action) {
        for (jsize index = 0; index < std::ssize(handles_) && !env_->ExceptionCheck(); ++index) {
            jobject object = env_->GetObjectArrayElement(objects_, index);
            action(object, handles_[index]);
            env_->DeleteLocalRef(object);
        }
    }

    JNIEnv* env_;
    jobjectArray objects_;
    std::vector<Value> handles_;
};

/// A primitive array of `Element`, seen as one of `T`. It gets the values back unless they are const.
template <typename T, typename Element>
class Array {
public:
    Array(JNIEnv* env, jarray array, T* if_null = nullptr) : env_(env), array_(array), pointer_(if_null) {
        if (!array)
            return;
        values_.resize(env->GetArrayLength(array) + std::size_t{1}); // So that an empty one has an address too.
        pointer_ = reinterpret_cast<T*>(values_.data());
        copy(env, {array, 0}, location_of(pointer_), bytes());
    }
    ~Array() {
        if (!std::is_const_v<T> && array_ && !env_->ExceptionCheck())
            copy(env_, location_of(pointer_), {array_, 0}, bytes());
    }

    operator T*() const { return pointer_; }

private:
    jlong bytes() const { return (values_.size() - 1) * sizeof(Element); }

    JNIEnv* env_;
    jarray array_;
    T* pointer_;
    std::vector<Element> values_;
};

/// An array of C strings, or of such arrays, with a null pointer after the last. Null stays null at every level.
template <typename Pointer>
class Pointers {
public:
    Pointers(JNIEnv* env, jobject array) {
        if (!array)
            return;
        auto* const objects = static_cast<jobjectArray>(array);
        for (jsize index = 0; index < env->GetArrayLength(objects); ++index) {
            jobject object = env->GetObjectArrayElement(objects, index);
            if (env->ExceptionCheck())
                break;
            Target& target = targets_.emplace_back(env, static_cast<jarray>(object));
            pointers_.push_back(const_cast<Pointer>(static_cast<Converted>(target)));
            env->DeleteLocalRef(object);
        }
        pointers_.push_back(nullptr);
    }

    operator Pointer*() { return pointers_.empty() ? nullptr : pointers_.data(); }

private:
    static constexpr bool is_string = std::is_same_v<Pointer, char*>;
    using Target = std::conditional_t<is_string, Array<const char, jbyte>, Pointers<std::remove_pointer_t<Pointer>>>;
    using Converted = std::conditional_t<is_string, const char*, Pointer>;

    std::deque<Target> targets_; ///< Adding to a deque moves no element.
    std::vector<Pointer> pointers_;
};

/// The codes of a spawn, of which the array gets as many as fit. Only the root knows beforehand how many there are, so
/// C gets room for the largest job. The pages that it leaves alone cost no memory.
class ErrorCodes {
public:
    ErrorCodes(JNIEnv* env, jarray array) : env_(env), array_(array) {
        if (!array)
            return;
        codes_ = std::make_unique_for_overwrite<int[]>(most_ranks);
        bytes_ = std::min(env->GetArrayLength(array), most_ranks) * jlong{sizeof(int)};
        copy(env, {array, 0}, location_of(codes_.get()), bytes_);
    }
    ~ErrorCodes() {
        if (array_ && !env_->ExceptionCheck())
            copy(env_, location_of(codes_.get()), {array_, 0}, bytes_);
    }

    operator int*() const { return codes_.get(); }

private:
    static constexpr jsize most_ranks = 1 << 24; ///< The library refuses to spawn more.

    JNIEnv* env_;
    jarray array_;
    std::unique_ptr<int[]> codes_;
    jlong bytes_ = 0;
};

} // namespace cohort::java
