/// A window: the memory that each rank exposes, the epochs that this process has open on it, and its back end.
///
/// The standard's rules are checked here, once for both back ends. An operation reaches a back end only inside an
/// access epoch for its target and within that target's bounds. A call that breaks a rule changes nothing.
#pragma once

#include "comm/communicator.hpp"
#include "rma/allocation.hpp"
#include "rma/atomics.hpp"
#include "rma/backend.hpp"
#include "rma/regions.hpp"

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace cohort {

class Window : public ErrorHandlerOwner {
public:
    enum class Flavor : std::uint16_t {
        created = MPI_WIN_FLAVOR_CREATE,
        allocated = MPI_WIN_FLAVOR_ALLOCATE,
        dynamic = MPI_WIN_FLAVOR_DYNAMIC,
        shared = MPI_WIN_FLAVOR_SHARED,
    };

    /// The memory that one rank exposes. `unit` is its displacement unit.
    struct Part {
        Count size = 0;
        Count unit = 1;
        void* base = nullptr; ///< Where it is in this process. Null if it is not mapped here.
    };

    /// A target buffer as the program names it.
    struct Target {
        int rank;
        Count displacement;
        Count count;
        const Datatype* type;
    };

    /// It can be used once `open` has given it a back end.
    Window(Flavor made_as, Ref<Communicator> members, std::vector<Part> all_parts);
    void open(std::unique_ptr<rma::Backend> backend, rma::PrivateMemory memory = nullptr);

    /// Throws unless every epoch has been closed, or this process has met a fault.
    void check_closable() const;
    /// Collective. Frees the memory, even if members have failed.
    void close();

    const Part& own_part() const { return parts[comm->rank()]; }
    std::string description() const { return name.empty() ? "the window" : name; }
    void check_rank(int rank, const char* role) const;

    // For a dynamic window.
    void attach(const void* base, Count bytes);
    void detach(const void* base);
    const rma::Regions& attached() const { return attached_; }

    // A request may be null.
    void put(const Buffer& data, const Target& target, Request* request) {
        check_fit(data, "origin", target);
        if (const std::optional<rma::TargetBuffer> target_buffer = check_target(target);
            target_buffer && data.bytes() > 0)
            backend_->put(*target_buffer, data, request);
    }
    void get(const Buffer& into, const Target& target, Request* request) {
        check_fit(target, "target", into);
        if (const std::optional<rma::TargetBuffer> target_buffer = check_target(target))
            backend_->get(*target_buffer, into, request);
    }
    /// The caller has seen to it that the update's buffers agree with the target's.
    [[gnu::always_inline]] void update(const rma::Update& update, const Target& target, Request* request) {
        if (const std::optional<rma::TargetBuffer> target_buffer = check_target(target);
            target_buffer && update.bytes(*target_buffer) > 0)
            backend_->update(*target_buffer, update, request);
    }
    /// The same for one element of a predefined type, whose old value is wanted. This is the fast path of
    /// MPI_Fetch_and_op and MPI_Compare_and_swap.
    [[gnu::always_inline]] void fetch_and_update(const rma::PackedUpdate& update, const Datatype& type, int rank,
                                                 Count displacement) {
        const std::optional<rma::TargetBuffer> target_buffer = check_target({rank, displacement, 1, &type});
        if (!target_buffer)
            return;
        std::byte* element = displaced(parts[rank].base, target_buffer->offset);
        if (is_shared_memory_ && rma::is_lock_free(type, element))
            rma::update_element(element, type, update);
        else
            update_through_backend(update, rma::TargetBuffer(*target_buffer));
    }

    // Active target.
    void fence(bool opens_epoch);
    void post(const Group& origins);
    void start(const Group& targets);
    void complete();
    /// Ends the exposure epoch if all its origins have completed, waiting for that if `blocking`. Says whether it did.
    bool end_exposure(bool blocking);

    // Passive target. `needs_lock` is false with MPI_MODE_NOCHECK, and then no lock is taken.
    void lock(int rank, rma::LockMode mode, bool needs_lock);
    void unlock(int rank);
    void lock_all(bool needs_lock);
    void unlock_all();
    [[gnu::always_inline]] void flush(int rank, rma::CompletionScope scope) {
        if (access_ != Access::lock_all || !has_rank(rank)) [[unlikely]]
            if (!check_locked(rank))
                return;
        finish(rank, scope);
    }
    void flush_all(rma::CompletionScope scope);
    void sync();
    void poll() { backend_->poll(); }

    const Flavor flavor;
    const Ref<Communicator> comm; ///< Private to the window.
    const std::vector<Part> parts;
    Attributes attributes;
    std::string name;
    Ref<Info> hints;

    /// The predefined attributes are read through pointers.
    struct {
        MPI_Aint size;
        int unit;
        int flavor;
        int model;
    } predefined_attributes;

private:
    /// The kind of access epoch that is open. From `fenced` on, it is open for every target.
    enum class Access : std::uint8_t {
        none,
        started,
        locks,
        /// A fence has been called and no operation since, so it may yet turn out to have opened no epoch.
        fenced,
        fence,
        lock_all,
    };

    /// The access epoch that is open for one target, from MPI_Win_start or MPI_Win_lock.
    enum class TargetEpoch : std::uint8_t { none, started, shared_lock, exclusive_lock, nocheck_lock };

    bool has_rank(int rank) const { return static_cast<unsigned>(rank) < static_cast<unsigned>(comm_size_); }

    /// Checks the rank, the epoch and the bounds. Returns nothing for MPI_PROC_NULL or an empty buffer.
    [[gnu::always_inline]] std::optional<rma::TargetBuffer> check_target(const Target& target) {
        if (!has_rank(target.rank) || (access_ < Access::fenced && target_epochs_[target.rank] == TargetEpoch::none))
            [[unlikely]] {
            reject_unless_proc_null(target.rank);
            return std::nullopt;
        }
        if (disruptions != 0) [[unlikely]]
            check_alive(target.rank);
        if (target.count == 0 || target.type->size() == 0)
            return std::nullopt;
        const Part& part = parts[target.rank];
        const WideCount offset = WideCount{target.displacement} * part.unit;
        const Span span = span_of(offset, target.count, *target.type);
        if (span.begin < 0 || span.end > part.size) [[unlikely]]
            fail_out_of_bounds(Target(target));
        if (access_ == Access::fenced)
            access_ = Access::fence;
        return rma::TargetBuffer{target.rank, static_cast<Count>(offset), target.count, target.type};
    }

    /// As in a send and its receive, the source may be the shorter.
    template <typename From, typename To>
    static void check_fit(const From& from, const char* source, const To& to) {
        const Count bytes = from.count * from.type->size();
        if (const Count room = to.count * to.type->size(); bytes > room) [[unlikely]]
            fail(MPI_ERR_TRUNCATE, "the {} buffer has {} bytes, but there is room for {}", source, bytes, room);
    }

    void finish(int rank, rma::CompletionScope scope) {
        backend_->flush(rank, scope);
        report_errors(rank);
    }

    /// Throws what the operations on `rank`, which may be `all_targets`, have met.
    void report_errors(int rank) {
        backend_->deferred_errors.throw_if_failed();
        if (disruptions != 0) [[unlikely]]
            report_failures(rank);
    }
    void report_failures(int rank);
    /// The memory of a target that has failed may still be mapped, but what is there is of no use any more.
    void check_alive(int rank);
    void abandon_epochs();

    void update_through_backend(const rma::PackedUpdate& update, const rma::TargetBuffer& target_buffer);

    /// For a target that has no epoch open.
    void reject_unless_proc_null(int rank) const;
    /// False for MPI_PROC_NULL.
    bool check_locked(int rank) const;
    void check_no_access_epoch() const;
    TargetEpoch end_lock_epoch(int rank);
    [[noreturn, gnu::cold]] void fail_out_of_bounds(const Target& target) const;

    std::vector<int> ranks_of(const Group& group) const;
    Team notification_team(CollectiveKind kind, CallMode mode) const;

    int comm_size_;
    bool is_shared_memory_ = false;
    Access access_ = Access::none;
    std::vector<TargetEpoch> target_epochs_;
    int locks_held_ = 0;
    bool took_all_locks_ = false;
    std::vector<int> started_;
    std::size_t reported_failures_ = 0; ///< To a call for all targets.
    std::optional<Task> exposure_task_; ///< Nothing outside an exposure epoch.
    Completion exposure_;
    rma::Regions attached_;
    rma::PrivateMemory memory_;
    std::unique_ptr<rma::Backend> backend_;
};

} // namespace cohort
