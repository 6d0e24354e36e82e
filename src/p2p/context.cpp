#include "p2p/context.hpp"

#include "p2p/flow_control.hpp"

#include <vector>

namespace cohort {
namespace {

constexpr std::size_t fixed_slots = slot_of(ContextId::self) + 1;

struct Registry {
    std::vector<Context*> slots = std::vector<Context*>(fixed_slots);
    /// Reused last first, so that processes which make and free the same communicators choose the same ids.
    std::vector<ContextId> free_ids;
};

Registry& registry() {
    static Registry& instance = *new Registry; // Outlives the program's exit handlers.
    return instance;
}

ContextId take_free_id() {
    auto& [slots, free_ids] = registry();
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

Context::Context(const Object* belongs_to) : Context(take_free_id(), belongs_to) {}

Context::Context(ContextId id, const Object* belongs_to)
    : user(user_matching_id(id)), internal(internal_matching_id(id)), owner(belongs_to) {
    slots_ = registry().slots;
    slots_[slot_of(id)] = this;
}

std::span<const ContextId> Context::free_ids() {
    return registry().free_ids;
}

Context::~Context() {
    for (MatchingContext* matching : {&user, &internal}) {
        for (Message& message : matching->messages()) {
            note_discarded(message.header, message.serial);
            take_out(*matching, message);
        }
    }
    slots_[slot_of(id())] = nullptr;
    if (slot_of(id()) >= fixed_slots)
        registry().free_ids.push_back(ContextId{static_cast<std::uint64_t>(id()) + (std::uint64_t{1} << 32)});
}

} // namespace cohort
