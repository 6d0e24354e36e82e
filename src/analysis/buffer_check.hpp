/// Checks that the buffers of pending point-to-point requests are left alone: that no send's is changed, and that no
/// receive's overlaps another's.
#pragma once

#include "analysis/call_sites.hpp"
#include "datatype/buffer.hpp"
#include "p2p/request.hpp"

#include <map>
#include <optional>
#include <unordered_map>

namespace cohort::analysis {

class BufferCheck {
public:
    /// Of a buffer with more runs of bytes than this, only the first are compared with other receives'.
    static constexpr std::size_t most_runs = 4096;

    /// For the two buffers of one call.
    static void expect_apart(const Buffer& outgoing, const Buffer& incoming, const Site& site);
    /// For a blocking receive.
    void expect_free(const Buffer& buffer, const Site& site) const;

    /// For a request that has just been made.
    void add(Request& request, const Site& site, std::optional<Buffer> outgoing, std::optional<Buffer> incoming);

    // These take any handle, and ignore one that has not been added.

    void note_started(std::uintptr_t handle, const Site& site);
    /// After a call that may have completed it. `is_last_look` ends its checks whether it is complete or not.
    void note_tested(std::uintptr_t handle, const Site& site, bool is_last_look);
    void forget(std::uintptr_t handle);

    /// Where the request that `completion` belongs to was started, or null.
    const Site* site_of(const Completion& completion) const;

private:
    struct Entry {
        Ref<Request> request;
        std::optional<Buffer> outgoing;
        std::optional<Buffer> incoming;
        std::array<Ref<const Datatype>, 2> types;
        const Site* site = nullptr; ///< Null unless it is pending.
        std::size_t checksum = 0;
        Nanoseconds start = 0;
    };

    struct Run {
        std::uintptr_t end;
        const Site* site;
    };

    void expect_free(std::uintptr_t begin, std::uintptr_t end, const Site& site) const;
    void warn_if_polled_for_long(const Entry& entry);
    void release(Entry& entry);

    std::unordered_map<std::uintptr_t, Entry> entries_; ///< By handle.
    std::unordered_map<const Completion*, const Site*> sites_;
    std::map<std::uintptr_t, Run> runs_; ///< Of the pending receives, by their start. No two overlap.
    bool has_warned_ = false;
};

} // namespace cohort::analysis
