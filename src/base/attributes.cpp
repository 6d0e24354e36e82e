#include "base/attributes.hpp"

#include "base/error.hpp"
#include "base/lock.hpp"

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

[[noreturn]] void fail_callback(std::string_view which, int key, int code) {
    fail(code, "the {} callback of attribute key {} returned {}", which, key, code);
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
    const int number = key.number();
    if (const int code = try_erase(owner, key); code != MPI_SUCCESS)
        fail_callback("delete", number, code);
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
        int code = MPI_SUCCESS;
        {
            const Unlocked unlocked;
            code = candidate.key->on_copy(original_owner.handle, *value, copied);
        }
        if (code != MPI_SUCCESS) {
            // The first error is the one to report, so those of the delete callbacks are passed over.
            for (const Entry& taken : std::vector(entries_.rbegin(), entries_.rend()))
                try_erase(owner, *taken.key);
            entries_.clear();
            fail_callback("copy", candidate.key->number(), code);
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

int Attributes::try_erase(const Object& owner, const Keyval& key) {
    Entry* entry = entry_for(key);
    if (!entry || entry->deleting)
        return MPI_SUCCESS;
    entry->deleting = true;
    const Entry held = *entry;

    int code = MPI_SUCCESS;
    {
        const Unlocked unlocked;
        code = held.key->on_delete(owner.handle, held.value);
    }

    // The callback may have set a new value, which stays.
    entry = entry_for(key);
    if (entry && std::exchange(entry->deleting, false) && code == MPI_SUCCESS)
        entries_.erase(entries_.begin() + (entry - entries_.data()));
    return code;
}

} // namespace cohort
