/// Contiguous copies of array sections, for the calls that cannot be given a datatype instead.
#pragma once

#include "section.hpp"

#include <memory>
#include <vector>

namespace cohort::fortran {

enum class Access { read, write };

class Copy {
public:
    /// While a `nonblocking` call is pending, the program may change the parts of the section that MPI does not write.
    Copy(const Section& section, Access access, bool nonblocking);

    void* data() { return bytes_.data(); }

    void copy_in();
    void copy_out() const;

private:
    Section section_;
    Access access_;
    std::vector<std::byte> bytes_;
    std::vector<std::byte> snapshot_; ///< If not empty, only the bytes that differ from these are copied out.
};

/// The copies that a request works on. They are found by its handle, and live until it is freed.
class PendingCopies {
public:
    static void attach(MPI_Request request, std::vector<Copy> copies, bool active);
    static bool any();
    static std::shared_ptr<PendingCopies> find(MPI_Request request);

    /// Call before the persistent request is started.
    void start();
    /// Copies out if the request is complete. Call after anything that may have completed or `freed` it.
    void finish_if_complete(bool freed);
    /// Call before MPI_Request_free, after which nothing tells when an active request is done with the copies.
    void abandon();

private:
    MPI_Request request_ = MPI_REQUEST_NULL;
    std::vector<Copy> copies_;
    bool active_ = false;
};

/// The copies that a file's split collective works on, from its beginning to its end. A file has one at a time.
void attach_split_copies(MPI_File file, std::vector<Copy> copies);
std::vector<Copy> take_split_copies(MPI_File file);

} // namespace cohort::fortran
