#include "p2p/context.hpp"

#include "p2p/unexpected.hpp"

#include <vector>

namespace cohort {
namespace {

constexpr std::size_t fixed_slots = slot_of(ContextId::self) + 1;

struct SlotTable {
    std::vector<Context*> slots = std::vector<Context*>(fixed_slots);
    /// Reused last first, so that processes which make and free the same communicators choose the same ids.
    std::vector<ContextId> free_ids;
};

SlotTable& slot_table() {
    static SlotTable& instance = *new SlotTable; // Outlives the program's exit handlers.
    return instance;
}

ContextId take_free_id() {
    auto& [slots, free_ids] = slot_table();
    if (free_ids.empty()) {
        slots.push_back(nullptr);
        free_ids.reserve(slots.capacity()); // So that a destructor never allocates.
        return ContextId{2 * (slots.size() - 1)};
    }
    const ContextId id = free_ids.back();
    free_ids.pop_back();
    return id;
}

} // namespace

Context::Context() : Context(take_free_id()) {}

Context::Context(ContextId id) : user(user_matching_id(id)), internal(internal_matching_id(id)) {
    slots_ = slot_table().slots;
    assert(!slots_[slot_of(id)]);
    slots_[slot_of(id)] = this;
}

std::span<const ContextId> Context::free_ids() {
    return slot_table().free_ids;
}

Context::~Context() {
    for (MatchingContext* matching : {&user, &internal}) {
        assert(!matching->has_posted());
        for (UnexpectedMessage& message : matching->unexpected())
            discard_unexpected(*matching, message);
    }
    slots_[slot_of(id())] = nullptr;
    if (slot_of(id()) >= fixed_slots)
        slot_table().free_ids.push_back(ContextId{static_cast<std::uint64_t>(id()) + (std::uint64_t{1} << 32)});
}

} // namespace cohort
