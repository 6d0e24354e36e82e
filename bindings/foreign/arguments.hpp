/// How the arguments of a call for another MPI become those of the standard function.
///
/// An object of a class below lives as a temporary in the call of that function, and stores its result when it is
/// destroyed. A null pointer stays null, so that the library reports it.
#pragma once

#include "handles.hpp"
#include "numbers.hpp"

#include <algorithm>
#include <memory>
#include <span>

namespace cohort::foreign {

enum class Intent : std::uint8_t { in, out, inout };

template <typename T, Intent intent>
using Variable = std::conditional_t<intent == Intent::in, const T, T>;

/// Uninitialized, and allocated only if it is long.
template <typename T>
class TemporaryArray {
public:
    TemporaryArray(const void* original, MPI_Count count)
        : size_(original ? std::max<MPI_Count>(count, 0) : 0),
          allocated_(size_ > inline_.size() ? new T[size_] : nullptr), data_(!original    ? nullptr
                                                                             : allocated_ ? allocated_.get()
                                                                                          : inline_.data()) {}
    TemporaryArray(const TemporaryArray&) = delete;

    T* get() { return data_; }

protected:
    std::array<T, 64> inline_;
    const std::size_t size_;
    const std::unique_ptr<T[]> allocated_;
    T* const data_;
};

/// No handle of the standard is a null pointer, so one that is null after the call has not been stored.
template <typename Standard, Intent intent>
class OneHandle {
public:
    explicit OneHandle(Foreign<Standard>* variable)
        : variable_(variable), before_(intent != Intent::out && variable ? to_standard<Standard>(*variable) : nullptr) {
    }
    OneHandle(const OneHandle&) = delete;
    ~OneHandle() {
        if (handle_ != before_)
            *variable_ = to_foreign(handle_);
    }

    Standard* get() { return variable_ ? &handle_ : nullptr; }

private:
    Foreign<Standard>* const variable_;
    const Standard before_;
    Standard handle_ = before_;
};

/// All that a call changes in an array that it is given is to set requests to null.
template <typename Standard, Intent intent>
class Handles : public TemporaryArray<Standard> {
public:
    Handles(Variable<Foreign<Standard>, intent>* variables, MPI_Count count)
        : TemporaryArray<Standard>(variables, count), variables_(variables) {
        for (std::size_t index = 0; index < this->size_; ++index)
            this->data_[index] = intent == Intent::out ? nullptr : to_standard<Standard>(variables[index]);
    }
    ~Handles() {
        if constexpr (intent != Intent::in)
            for (std::size_t index = 0; index < this->size_; ++index)
                if (const Standard handle = this->data_[index];
                    intent == Intent::out ? handle != nullptr : bits_of(handle) == bits_of(MPI_REQUEST_NULL))
                    variables_[index] = to_foreign(handle);
    }

private:
    Variable<Foreign<Standard>, intent>* const variables_;
};

/// No output has this value.
inline constexpr int unwritten = INT_MIN;

template <const auto& group, Intent intent, typename Standard>
class OneNumber {
public:
    explicit OneNumber(int* variable)
        : variable_(variable),
          number_(intent != Intent::out && variable ? standard_number<group>(*variable) : unwritten) {}
    OneNumber(const OneNumber&) = delete;
    ~OneNumber() {
        if (number_ != unwritten)
            *variable_ = foreign_number<group>(number_);
    }

    Standard* get() { return variable_ ? reinterpret_cast<Standard*>(&number_) : nullptr; }

private:
    int* const variable_;
    int number_;
};

/// With a count of 0 the library gets the program's own array, of which it may know the length where this rank does
/// not.
template <const auto& group, Intent intent>
class Numbers : TemporaryArray<int> {
public:
    Numbers(Variable<int, intent>* variables, MPI_Count count)
        : TemporaryArray(variables, count), variables_(variables) {
        for (std::size_t index = 0; index < size_; ++index)
            data_[index] = intent == Intent::out ? unwritten : standard_number<group>(variables[index]);
    }
    ~Numbers() {
        if constexpr (intent == Intent::out)
            for (std::size_t index = 0; index < size_; ++index)
                if (data_[index] != unwritten)
                    variables_[index] = foreign_number<group>(data_[index]);
    }

    Variable<int, intent>* get() { return size_ > 0 ? data_ : variables_; }

private:
    Variable<int, intent>* const variables_;
};

template <typename Void>
Void* to_buffer(Void* buffer) {
    const auto address = reinterpret_cast<std::intptr_t>(buffer);
    return address == in_place ? MPI_IN_PLACE : address == buffer_automatic ? MPI_BUFFER_AUTOMATIC : buffer;
}

template <typename Int>
Int* to_weights(Int* weights) {
    const auto address = reinterpret_cast<std::intptr_t>(weights);
    return address == unweighted ? MPI_UNWEIGHTED : address == weights_empty ? MPI_WEIGHTS_EMPTY : weights;
}

inline MPI_T_pvar_handle to_pvar_handle(MPI_T_pvar_handle handle) {
    return reinterpret_cast<std::intptr_t>(handle) == t_pvar_all_handles ? MPI_T_PVAR_ALL_HANDLES : handle;
}

class DetachedBuffer {
public:
    explicit DetachedBuffer(void* variable) : variable_(static_cast<void**>(variable)) {}
    DetachedBuffer(const DetachedBuffer&) = delete;
    ~DetachedBuffer() {
        if (variable_ && address_ != this)
            *variable_ = address_ == MPI_BUFFER_AUTOMATIC ? from_bits<void*>(buffer_automatic) : address_;
    }

    void* get() { return variable_ ? static_cast<void*>(&address_) : nullptr; }

private:
    void** const variable_;
    void* address_ = this;
};

/// An output string that is cut to fit the other MPI's buffer of `room` bytes.
class ShortString {
public:
    ShortString(char* variable, std::size_t room, int* length) : variable_(variable), room_(room), length_(length) {
        text_.fill(' ');
    }
    ShortString(const ShortString&) = delete;
    ~ShortString();

    char* get() { return variable_ ? text_.data() : nullptr; }

private:
    char* const variable_;
    const std::size_t room_;
    int* const length_;
    std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text_;
};

// The lengths of arrays. They are 0 where the library is going to refuse the call.
int peer_count(Foreign<MPI_Comm> comm);
int in_degree(Foreign<MPI_Comm> comm);
int out_degree(Foreign<MPI_Comm> comm);
bool is_root(int root, Foreign<MPI_Comm> comm);
MPI_Count total(const int* counts, int length);

} // namespace cohort::foreign
