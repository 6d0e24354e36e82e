/// How the arguments of a Fortran call, other than handles and array sections, become those of the C function.
///
/// Fortran passes everything by address, and the lengths of strings after the last argument. An object of a class
/// below lives as a temporary in the call of the C function, and stores its result when it is destroyed.
#pragma once

#include "../common/trampolines.hpp"

#include <mpi-ext.h>

#include <cstddef>
#include <string>

namespace cohort::fortran {

/// Stores `code`, unless the optional `ierror` is absent.
inline void set_ierror(int* ierror, int code) {
    if (ierror)
        *ierror = code;
}

/// These replace Fortran's special constants with those of C.
void* c_buffer(void* buffer);
int* c_weights(int* weights);
int* c_errcodes(int* errcodes);
MPI_Status* c_status(MPI_Status* status);

inline bool is_in_place(void* buffer) {
    return c_buffer(buffer) == MPI_IN_PLACE;
}

/// An input string argument, without its trailing blanks.
std::string input_string(const char* text, std::size_t length);
/// An info key or value, or a word of a command, which loses its leading blanks too.
std::string stripped_string(const char* text, std::size_t length);

/// An output string argument: truncated or padded with blanks to fill the variable, with no terminator.
/// If the C function writes no string, the variable stays as it was.
class OutputString {
public:
    /// `reported` is where the C function stores the string's length, which is then limited to the variable's.
    OutputString(char* variable, std::size_t length, int* reported = nullptr);
    OutputString(const OutputString&) = delete;
    ~OutputString();

    /// Has room for the longest string that MPI returns, and for as much as the variable holds.
    operator char*() { return buffer_.data(); }
    int longest() const { return static_cast<int>(buffer_.size()) - 1; }

private:
    char* variable_;
    std::size_t length_;
    int* reported_;
    std::string buffer_;
};

/// C may return any nonzero value for true, but a LOGICAL must hold 1.
class OutputLogicals {
public:
    OutputLogicals(int* values, int count) : values_(values), count_(count) {}
    OutputLogicals(const OutputLogicals&) = delete;
    ~OutputLogicals();

    int* get() const { return values_; }

private:
    int* values_;
    int count_;
};

/// A position in an array of requests, which Fortran counts from 1.
class OutputIndex {
public:
    explicit OutputIndex(int* variable) : variable_(variable) {}
    OutputIndex(const OutputIndex&) = delete;
    ~OutputIndex() { *variable_ = index_ == MPI_UNDEFINED ? index_ : index_ + 1; }

    int* get() { return &index_; }

private:
    int* variable_;
    int index_ = MPI_UNDEFINED;
};

/// The address of a buffer that is detached. Only mpi_f08 returns it; otherwise `variable` is null.
class DetachedBuffer {
public:
    explicit DetachedBuffer(void** variable) : variable_(variable) {}
    DetachedBuffer(const DetachedBuffer&) = delete;
    ~DetachedBuffer();

    void** get() { return &address_; }

private:
    void** variable_;
    void* address_ = nullptr;
};

} // namespace cohort::fortran
