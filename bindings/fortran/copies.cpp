#include "copies.hpp"

#include <atomic>
#include <cstring>
#include <map>
#include <mutex>

namespace cohort::fortran {
namespace {

struct Registry {
    std::mutex mutex;
    std::map<MPI_Request, std::shared_ptr<PendingCopies>> by_request;
    std::map<MPI_File, std::vector<Copy>> by_file;
    std::vector<std::vector<Copy>> abandoned;
};

/// Never destroyed, since MPI may be called from exit handlers.
Registry& registry() {
    static auto& instance = *new Registry;
    return instance;
}

/// Lets calls skip the mutex. It orders nothing: passing a request to another thread already synchronizes.
std::atomic<bool> any_attached = false;

} // namespace

Copy::Copy(const Section& section, Access access, bool nonblocking)
    : section_(section), access_(access), bytes_(section.bytes()),
      snapshot_(nonblocking && access == Access::write ? bytes_.size() : 0) {
    copy_in();
}

void Copy::copy_in() {
    const MPI_Count length = section_.run_length();
    std::byte* next = bytes_.data();
    section_.for_each_run([&](const std::byte* run) {
        std::memcpy(next, run, length);
        next += length;
    });
    if (!snapshot_.empty())
        snapshot_ = bytes_;
}

void Copy::copy_out() const {
    if (access_ == Access::read)
        return;
    const MPI_Count length = section_.run_length();
    MPI_Count next = 0;
    section_.for_each_run([&](std::byte* run) {
        if (snapshot_.empty()) {
            std::memcpy(run, &bytes_[next], length);
        } else {
            for (MPI_Count i = 0; i < length; ++i)
                if (bytes_[next + i] != snapshot_[next + i])
                    run[i] = bytes_[next + i];
        }
        next += length;
    });
}

void PendingCopies::attach(MPI_Request request, std::vector<Copy> copies, bool active) {
    auto pending = std::make_shared<PendingCopies>();
    pending->request_ = request;
    pending->copies_ = std::move(copies);
    pending->active_ = active;

    const std::scoped_lock lock(registry().mutex);
    registry().by_request[request] = std::move(pending);
    any_attached.store(true, std::memory_order_relaxed);
}

bool PendingCopies::any() {
    return any_attached.load(std::memory_order_relaxed);
}

std::shared_ptr<PendingCopies> PendingCopies::find(MPI_Request request) {
    if (!any())
        return nullptr;
    const std::scoped_lock lock(registry().mutex);
    const auto found = registry().by_request.find(request);
    return found == registry().by_request.end() ? nullptr : found->second;
}

void PendingCopies::start() {
    if (active_)
        return; // MPI_Start is about to report this.
    for (Copy& copy : copies_)
        copy.copy_in();
    active_ = true;
}

void PendingCopies::finish_if_complete(bool freed) {
    int complete = freed;
    if (active_ && !freed)
        PMPI_Request_get_status(request_, &complete, MPI_STATUS_IGNORE);
    if (active_ && complete) {
        for (const Copy& copy : copies_)
            copy.copy_out();
        active_ = false;
    }
    if (!freed)
        return;

    // Another thread may already have been given the same handle.
    const std::scoped_lock lock(registry().mutex);
    auto& by_request = registry().by_request;
    if (const auto found = by_request.find(request_); found != by_request.end() && found->second.get() == this)
        by_request.erase(found);
    any_attached.store(!by_request.empty(), std::memory_order_relaxed);
}

void PendingCopies::abandon() {
    finish_if_complete(false);
    if (!active_)
        return;
    const std::scoped_lock lock(registry().mutex);
    registry().abandoned.push_back(std::move(copies_));
    active_ = false;
}

void attach_split_copies(MPI_File file, std::vector<Copy> copies) {
    const std::scoped_lock lock(registry().mutex);
    registry().by_file[file] = std::move(copies);
}

std::vector<Copy> take_split_copies(MPI_File file) {
    const std::scoped_lock lock(registry().mutex);
    const auto entry = registry().by_file.extract(file);
    return entry ? std::move(entry.mapped()) : std::vector<Copy>();
}

} // namespace cohort::fortran
