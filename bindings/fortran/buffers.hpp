/// Makes the buffers of one mpi_f08 call, which may be non-contiguous array sections, fit for the C function.
///
/// A section behaves as a contiguous copy of it would. Where the call has one count and datatype for the buffer, these
/// are replaced with a datatype that describes the section, and nothing is copied. Otherwise there is a real copy. A
/// file access always gets one, since a data representation's conversion function must see the program's own datatype.
#pragma once

#include "copies.hpp"
#include "errors.hpp"
#include "footprint.hpp"

#include <array>
#include <string>
#include <vector>

namespace cohort::fortran {

/// What completes the operation, after which MPI no longer uses its buffers.
enum class Completion { call, request, persistent, split, window };

/// Each `buffer` below comes in as the compiler's descriptor of an array, and is replaced with an address.
void to_first_element(void*& buffer);

class Buffers {
public:
    /// An error goes to `raise`, with the handle `subject`.
    Buffers(const char* call, Completion completion, Raise raise, int subject);
    Buffers(const Buffers&) = delete;
    ~Buffers();

    void require_contiguous(void*& buffer, const char* name);
    /// Returns the size of the copy in bytes, which `check_bounds` must then be given, or 0 if none is needed.
    [[nodiscard]] MPI_Count copy(void*& buffer, Access access);
    void check_bounds(MPI_Count bytes, Footprint footprint, const char* name);
    template <typename Count>
    void describe(void*& buffer, Count*& count, int*& datatype, Access access, const char* name);

    /// Whether the C function may be called. Its result belongs in `code`.
    bool usable() const { return code_ == MPI_SUCCESS; }
    int* code() { return &code_; }

    /// Copies out, or attaches the copies to the call's request or file. Returns the call's error code.
    int finish(const int* request);

private:
    void* copy_of(const Section& section, Access access);
    void raise_error(int error_class, const char* name, const std::string& reason);

    const char* call_;
    Completion completion_;
    Raise raise_;
    int subject_;
    int code_ = MPI_SUCCESS;
    std::vector<Copy> copies_;
    std::array<int, 2> datatypes_{}; ///< No call has more buffers that come with a count.
    std::size_t datatype_count_ = 0;
};

} // namespace cohort::fortran
