/// Shared ownership of the things that a program holds handles to.
///
/// Counts are plain integers: they change only under the library's lock (base/lock.hpp).
#pragma once

#include <concepts>
#include <cstdint>
#include <utility>

namespace cohort {

/// Lives until its last Ref goes. One on the stack or in static storage must call retain() before it is shared.
class Object {
public:
    Object() = default;
    Object(const Object&) = delete;
    Object& operator=(const Object&) = delete;
    virtual ~Object() = default;

    void retain() const { ++references_; }
    void release() const {
        if (--references_ == 0)
            delete this;
    }

    /// What the program calls this object, or 0 while it has no handle. Callbacks are given it.
    std::uintptr_t handle = 0;

private:
    mutable std::uint32_t references_ = 0;
};

template <typename T>
class Ref {
public:
    Ref() = default;
    Ref(T* object) : object_(object) {
        if (object_)
            object_->retain();
    }
    Ref(const Ref& other) : Ref(other.object_) {}
    Ref(Ref&& other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
    template <typename Other>
        requires std::convertible_to<Other*, T*>
    Ref(const Ref<Other>& other) : Ref(other.get()) {}
    Ref& operator=(Ref other) noexcept {
        std::swap(object_, other.object_);
        return *this;
    }
    ~Ref() {
        if (object_)
            object_->release();
    }

    T* get() const { return object_; }
    T* operator->() const { return object_; }
    T& operator*() const { return *object_; }
    explicit operator bool() const { return object_ != nullptr; }
    bool operator==(const Ref&) const = default;

private:
    T* object_ = nullptr;
};

template <typename T, typename... Arguments>
Ref<T> make(Arguments&&... arguments) {
    return Ref<T>(new T(std::forward<Arguments>(arguments)...));
}

} // namespace cohort
