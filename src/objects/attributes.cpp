#include "objects/attributes.hpp"

#include "base/callback.hpp"

#include <limits>
#include <unordered_map>

namespace cohort {
namespace {

/// Never destroyed: static objects may hold attributes, and programs call MPI from their exit handlers.
std::unordered_map<int, Keyval*>& live_keys() {
    static auto& keys = *new std::unordered_map<int, Keyval*>;
    return keys;
}

/// Numbers are not reused until they run out, so that a stale one is an error and not somebody else's key.
int unused_number() {
    constexpr int first = 1024; // The predefined keys lie below.
    static int last = first - 1;
    do
        last = last == std::numeric_limits<int>::max() ? first : last + 1;
    while (live_keys().contains(last));
    return last;
}

/// What `call` throws, or the error code that it returns.
template <typename Call>
std::optional<Error> failure_of(std::string_view which, const Keyval& key, const Call& call) {
    int code = MPI_SUCCESS;
    std::optional<Error> thrown = run_callback("an attribute's callback", [&] { code = call(); });
    if (code == MPI_SUCCESS)
        return thrown;
    return Error(code, fmt::format("the {} callback of attribute key {} returned {}", which, key.number(), code));
}

} // namespace

Keyval::Keyval() : number_(unused_number()) {
    live_keys().emplace(number_, this);
    retain();
}

Keyval::~Keyval() {
    live_keys().erase(number_);
}

Keyval* Keyval::find(int number) {
    const auto found = live_keys().find(number);
    return found == live_keys().end() ? nullptr : found->second;
}

void Keyval::free() {
    if (!std::exchange(freed_, true))
        release();
}

std::optional<void*> Attributes::find(const Keyval& key) const {
    for (const Entry& entry : entries_)
        if (entry.key.get() == &key)
            return entry.value;
    return std::nullopt;
}

void Attributes::set(const Object& owner, Keyval& key, void* value) {
    const Ref<Keyval> held(&key);
    erase(owner, key);
    if (Entry* entry = entry_for(key))
        *entry = {held, value};
    else
        entries_.push_back({held, value});
}

void Attributes::erase(const Object& owner, const Keyval& key) {
    if (std::optional<Error> failure = try_erase(owner, key))
        throw std::move(*failure);
}

void Attributes::clear(const Object& owner) {
    while (!entries_.empty()) {
        if (entries_.back().deleting)
            entries_.pop_back();
        else
            erase(owner, *entries_.back().key);
    }
}

void Attributes::copy(const Object& owner, const Attributes& original, const Object& original_owner) {
    for (const Entry& candidate : std::vector(original.entries_)) {
        const std::optional<void*> value = original.find(*candidate.key);
        if (!value)
            continue;
        std::optional<void*> copied;
        const auto call = [&] { return candidate.key->on_copy(original_owner.handle, *value, copied); };
        if (std::optional<Error> failure = failure_of("copy", *candidate.key, call)) {
            // The first error is the one to report, so those of the delete callbacks are passed over.
            for (const Entry& taken : std::vector(entries_.rbegin(), entries_.rend()))
                try_erase(owner, *taken.key);
            entries_.clear();
            throw std::move(*failure);
        }
        if (copied)
            entries_.push_back({candidate.key, *copied});
    }
}

Attributes::Entry* Attributes::entry_for(const Keyval& key) {
    for (Entry& entry : entries_)
        if (entry.key.get() == &key)
            return &entry;
    return nullptr;
}

std::optional<Error> Attributes::try_erase(const Object& owner, const Keyval& key) {
    Entry* entry = entry_for(key);
    if (!entry || entry->deleting)
        return std::nullopt;
    entry->deleting = true;
    const Entry held = *entry;

    std::optional<Error> failure =
        failure_of("delete", key, [&] { return held.key->on_delete(owner.handle, held.value); });

    // The callback may have set a new value, which stays.
    entry = entry_for(key);
    if (entry && std::exchange(entry->deleting, false) && !failure)
        entries_.erase(entries_.begin() + (entry - entries_.data()));
    return failure;
}

} // namespace cohort
