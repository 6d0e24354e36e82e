/// Contiguous copies of array sections, for the calls that cannot be given a datatype instead.
#pragma once

#include "section.hpp"

#include <memory>
#include <vector>

namespace cohort::fortran {

enum class Access { read, write };

class Copy {
public:
    /// While a `nonblocking` call is pending, others may change the parts of the section that it leaves alone.
    Copy(const Section& section, Access access, bool nonblocking);

    void* data() { return bytes_.data(); }

    void take_from_section();
    void give_to_section() const;

private:
    Section section_;
    Access access_;
    std::vector<std::byte> bytes_;
    std::vector<std::byte> as_taken_; ///< If not empty, only the bytes that differ from these are given back.
};

/// The copies that a request works on. They are found by its handle, and live until it is freed.
class PendingCopies {
public:
    static void attach(MPI_Request request, std::vector<Copy> copies, bool active);
    static bool any();
    static std::shared_ptr<PendingCopies> find(MPI_Request request);

    /// Call before the persistent request is started.
    void start();
    /// Call after anything that may have completed the request, or `freed` it.
    void settle(bool freed);
    /// Call before MPI_Request_free, after which nothing tells when an active request is done with the copies.
    void abandon();

private:
    MPI_Request request_ = MPI_REQUEST_NULL;
    std::vector<Copy> copies_;
    bool active_ = false;
};

} // namespace cohort::fortran
