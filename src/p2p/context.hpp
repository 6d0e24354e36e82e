/// A communicator's context in one process: its two matching contexts, and the id under which its peers reach them.
///
/// Each process chooses its own ids, so making a communicator needs no agreement, no retry and no limit. A context
/// exists before its id is told to anybody. An id is a slot with its generation, so a message that arrives after the
/// context has gone is dropped, and never reaches the slot's next context.
#pragma once

#include "p2p/matching.hpp"

#include <span>

namespace cohort {

/// The generation is in the high half. The low half is twice the slot, which leaves a bit for the matching context.
enum class ContextId : std::uint64_t {
    // These are the same in every process.
    bootstrap = 0, ///< For groups that have no communicator yet.
    world = 2,
    self = 4,
};

constexpr std::size_t slot_of(ContextId id) {
    return static_cast<std::uint32_t>(id) / 2;
}
constexpr std::uint32_t generation_of(ContextId id) {
    return static_cast<std::uint64_t>(id) >> 32;
}

constexpr MatchingId user_matching_id(ContextId context) {
    return MatchingId{static_cast<std::uint64_t>(context)};
}
constexpr MatchingId internal_matching_id(ContextId context) {
    return MatchingId{static_cast<std::uint64_t>(context) | 1};
}
constexpr ContextId context_of(MatchingId matching) {
    return ContextId{static_cast<std::uint64_t>(matching) & ~std::uint64_t{1}};
}
constexpr bool is_internal(MatchingId matching) {
    return (static_cast<std::uint64_t>(matching) & 1) != 0;
}

class Communicator;

class Context {
public:
    /// Takes a free id.
    Context();
    /// Takes one of the fixed ids.
    explicit Context(ContextId id);
    /// Discards the messages that nobody received. No receive may still be posted.
    ~Context();

    ContextId id() const { return ContextId{static_cast<std::uint64_t>(user.id)}; }

    /// Null if that context has gone.
    static MatchingContext* find(MatchingId id) {
        const std::size_t slot = static_cast<std::uint32_t>(id) / 2;
        Context* context = slot < slots_.size() ? slots_[slot] : nullptr;
        if (!context) [[unlikely]]
            return nullptr;
        MatchingContext& matching = is_internal(id) ? context->internal : context->user;
        return matching.id == id ? &matching : nullptr;
    }

    /// Every context of this process, by slot. An empty slot is null.
    static std::span<Context* const> all() { return slots_; }
    /// The ids that the empty slots will have next.
    static std::span<const ContextId> free_ids();

    Communicator* communicator = nullptr; ///< Whose it is. Nothing here looks inside.
    MatchingContext user;                 ///< The program's point-to-point messages. A source is a rank.
    MatchingContext internal;             ///< Collectives and the like. A source is a global id.

private:
    static inline std::span<Context*> slots_;
};

} // namespace cohort
