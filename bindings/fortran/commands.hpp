/// Converts the arrays of strings that describe the programs of a spawn.
///
/// Fortran passes such an array as entries of one `length` that follow each other. Each loses its leading and trailing
/// blanks. An object of a class below lives as a temporary in the call of the C function.
#pragma once

#include <cstddef>
#include <deque>
#include <string>
#include <vector>

namespace cohort::fortran {

/// An array of C strings, with a null pointer after the last.
class Strings {
public:
    Strings(const Strings&) = delete;

    char** get() { return pointers_.data(); }

protected:
    Strings() = default;
    void add(std::string text);

private:
    std::deque<std::string> texts_; ///< Adding to a deque moves no element.
    std::vector<char*> pointers_{nullptr};
};

class Commands : public Strings {
public:
    Commands(const char* entries, std::size_t length, int count);
};

/// Every `stride`th entry, up to the first blank one. MPI_ARGV_NULL has none.
class ArgumentList : public Strings {
public:
    ArgumentList(const char* entries, std::size_t length, std::size_t stride = 1);
};

/// The rows of array_of_argv(count, *), which is stored by columns.
class ArgumentLists {
public:
    ArgumentLists(const char* entries, std::size_t length, int count);

    /// Null for MPI_ARGVS_NULL.
    char*** get() { return pointers_.empty() ? nullptr : pointers_.data(); }

private:
    std::deque<ArgumentList> lists_;
    std::vector<char**> pointers_;
};

} // namespace cohort::fortran
