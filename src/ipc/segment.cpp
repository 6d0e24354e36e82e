#include "ipc/segment.hpp"

#include "base/error.hpp"
#include "base/namespaces.hpp"

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>

namespace cohort::ipc {
namespace {

static_assert(std::atomic<std::uint64_t>::is_always_lock_free && std::atomic_ref<std::uint8_t>::is_always_lock_free,
              "an atomic that takes a lock does not work between processes");

std::uint64_t inode_of(const Descriptor& file) {
    struct stat status{};
    return fstat(file.get(), &status) == 0 ? status.st_ino : 0;
}

/// Growing a memfd past this limit would raise SIGXFSZ.
void check_file_size_limit(std::size_t bytes) {
    if (rlimit limit{}; getrlimit(RLIMIT_FSIZE, &limit) == 0 && bytes > limit.rlim_cur)
        fail(MPI_ERR_NO_MEM, "cannot create {} bytes of shared memory: the limit on a file's size (ulimit -f) is {}",
             bytes, limit.rlim_cur);
}

std::byte* map(void* where, std::size_t bytes, int protection, int flags, int file) {
    void* start = mmap(where, bytes, protection, flags, file, 0);
    if (start == MAP_FAILED)
        fail_system(fmt::format("map {} bytes of shared memory", bytes));
    return static_cast<std::byte*>(start);
}

/// Sets aside `bytes` of addresses at a multiple of `alignment`, or returns null if any page will do.
std::byte* reserve_aligned(std::size_t bytes, std::size_t alignment) {
    const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    if (alignment <= page)
        return nullptr;
    const std::size_t length = (bytes + page - 1) / page * page;
    std::byte* room = map(nullptr, length + alignment, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1);
    const std::size_t before = -reinterpret_cast<std::uintptr_t>(room) % alignment;
    munmap(room, before);
    munmap(room + before + length, alignment - before);
    return room + before;
}

bool is_gone(const Segment::Address& address) {
    return address.is_in_own_pid_namespace() && kill(address.pid, 0) != 0 && errno == ESRCH;
}

} // namespace

bool Segment::Address::is_in_own_pid_namespace() const {
    return pid_namespace != 0 && pid_namespace == own_pid_namespace();
}

bool Segment::Address::owner_has_exited() const {
    // The socket tells a zombie from a live process, and a process id does not.
    return server.is_reachable() ? server.has_closed() : is_gone(*this);
}

void Segment::Unmap::operator()(std::byte* start) const {
    munmap(start, bytes);
}

Segment::Segment(const Address& address, const Descriptor& file, std::size_t alignment)
    : address_(address), mapping_(reserve_aligned(address.bytes, alignment), Unmap{address.bytes}) {
    const int flags = MAP_SHARED | (mapping_ ? MAP_FIXED : 0);
    std::byte* start = map(mapping_.get(), address.bytes, PROT_READ | PROT_WRITE, flags, file.get());
    if (!mapping_)
        mapping_.reset(start);
}

void Segment::fault_in(const void* start, std::size_t bytes) {
    const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    for (std::size_t offset = 0; offset < bytes; offset += page)
        static_cast<const volatile char*>(start)[offset];
}

Segment Segment::create(std::size_t bytes, std::size_t alignment) {
    bytes = std::max<std::size_t>(bytes, 1);
    check_file_size_limit(bytes);
    Descriptor file(memfd_create("cohort", MFD_CLOEXEC));
    if (!file || ftruncate(file.get(), static_cast<off_t>(bytes)) != 0)
        fail_system(fmt::format("create {} bytes of shared memory", bytes));
    Segment memory({getpid(), file.get(), inode_of(file), own_pid_namespace(), bytes, DescriptorServer::own_address()},
                   file, alignment);
    memory.file_ = std::move(file);
    return memory;
}

std::optional<Segment> Segment::attach(const Address& address, std::size_t alignment) {
    const auto is_the_one = [&](const Descriptor& file) { return file && inode_of(file) == address.inode; };
    Descriptor file;
    if (address.is_in_own_pid_namespace()) {
        const std::string path = fmt::format("/proc/{}/fd/{}", address.pid, address.descriptor);
        file = Descriptor(open(path.c_str(), O_RDWR | O_CLOEXEC | O_NOCTTY | O_NONBLOCK));
    }
    if (is_the_one(file))
        return Segment(address, file, alignment);
    if (is_gone(address))
        return std::nullopt;
    if (!address.server.is_reachable())
        fail(MPI_ERR_RMA_SHARED, "its memory cannot be opened through /proc, and it is in another network namespace");
    file = address.server.request(address.descriptor);
    if (file && !is_the_one(file))
        fail(MPI_ERR_RMA_SHARED, "it has closed the descriptor of its memory");
    return file ? std::optional(Segment(address, file, alignment)) : std::nullopt;
}

} // namespace cohort::ipc
