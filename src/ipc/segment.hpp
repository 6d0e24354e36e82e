/// A shared-memory segment.
///
/// It is a memfd, so it has no name in any file system, no size limit but memory, and nothing stays after a SIGKILL.
/// Another process attaches through /proc, which needs no help from the owner and is closed to other users. Where
/// it is closed to that process too, it asks the owner's descriptor server.
#pragma once

#include "ipc/descriptor_server.hpp"

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>

namespace cohort::ipc {

class Segment {
public:
    /// Plain data, to be sent to other processes.
    struct Address {
        std::int32_t pid;
        std::int32_t descriptor;
        std::uint64_t inode; ///< Tells this memory from whatever has the same pid and descriptor later.
        std::uint64_t pid_namespace;
        std::uint64_t bytes;
        DescriptorServer::Address server;

        /// Whether `pid` means here what it means to the owner.
        bool is_in_own_pid_namespace() const;
        /// False if that cannot be known.
        bool owner_has_exited() const;
    };

    /// Zero-filled, and taken from the system only as it is touched. `alignment` is any power of two.
    static Segment create(std::size_t bytes, std::size_t alignment = 1);
    /// Nothing if the owner has exited. Any other failure throws, with MPI_ERR_RMA_SHARED if the owner is out of reach.
    static std::optional<Segment> attach(const Address& address, std::size_t alignment = 1);

    /// A second mapping for the owner, which works without /proc.
    Segment map_again() const { return {address_, file_, 1}; }

    std::byte* data() const { return mapping_.get(); }
    const Address& address() const { return address_; }

    /// Touches these pages now, so that their first use causes no page fault.
    static void fault_in(const void* start, std::size_t bytes);

    /// Closes the memfd, after which no other process can attach. The mapping stays.
    void close_descriptor() { file_ = Descriptor(); }

private:
    struct Unmap {
        std::size_t bytes;
        void operator()(std::byte* start) const;
    };

    Segment(const Address& address, const Descriptor& file, std::size_t alignment);

    Address address_;
    Descriptor file_;
    std::unique_ptr<std::byte, Unmap> mapping_;
};

} // namespace cohort::ipc
