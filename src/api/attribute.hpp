/// Attribute caching, written once for the three kinds of handle that have it. Each of their objects has a member
/// `Attributes attributes`, which its own code copies on duplication and clears when the program frees it.
#pragma once

#include "api/arguments.hpp"
#include "objects/attributes.hpp"

namespace cohort::api {

/// A key for one kind of handle, with the program's callbacks.
template <Handle H>
class KeyvalFor final : public Keyval {
public:
    using Copy = int(H owner, int key, void* extra_state, void* value, void* copy, int* keep);
    using Delete = int(H owner, int key, void* value, void* extra_state);

    KeyvalFor(Copy* copy, Delete* erase, void* extra_state) : copy_(copy), delete_(erase), extra_state_(extra_state) {}

    int on_copy(std::uintptr_t owner, void* value, std::optional<void*>& copy) const override {
        // The predefined callbacks are small numbers, the same for every kind of handle.
        if (!copy_)
            return MPI_SUCCESS;
        if (reinterpret_cast<std::uintptr_t>(copy_) == reinterpret_cast<std::uintptr_t>(MPI_COMM_DUP_FN)) {
            copy = value;
            return MPI_SUCCESS;
        }
        void* result = nullptr;
        int keep = 0;
        const int code = copy_(from_bits<H>(owner), number(), extra_state_, value, &result, &keep);
        if (keep)
            copy = result;
        return code;
    }

    int on_delete(std::uintptr_t owner, void* value) const override {
        return delete_ ? delete_(from_bits<H>(owner), number(), value, extra_state_) : MPI_SUCCESS;
    }

private:
    Copy* copy_;
    Delete* delete_;
    void* extra_state_;
};

/// Throws the Error that says why `key` is not one that the program created for this kind of handle.
[[noreturn, gnu::cold]] void reject_keyval(int key, Kind kind);

template <Handle H>
Keyval& keyval_for(int key) {
    auto* keyval = dynamic_cast<KeyvalFor<H>*>(Keyval::find(key));
    if (!keyval)
        reject_keyval(key, HandleTraits<H>::kind);
    return *keyval;
}

template <Handle H>
int create_keyval(typename KeyvalFor<H>::Copy* copy, typename KeyvalFor<H>::Delete* erase, void* extra_state) {
    return make<KeyvalFor<H>>(copy, erase, extra_state)->number();
}

template <Handle H>
void free_keyval(int& key) {
    keyval_for<H>(key).free();
    key = MPI_KEYVAL_INVALID;
}

template <Handle H>
void set_attribute(ObjectOf<H>& owner, int key, void* value) {
    const Ref<Object> kept = &owner; // A callback may free it.
    owner.attributes.set(owner, keyval_for<H>(key), value);
}

template <Handle H>
void delete_attribute(ObjectOf<H>& owner, int key) {
    const Ref<Object> kept = &owner; // A callback may free it.
    owner.attributes.erase(owner, keyval_for<H>(key));
}

/// For the program's own keys. The predefined ones are up to each kind of object.
template <Handle H>
std::optional<void*> find_attribute(const ObjectOf<H>& owner, int key) {
    return owner.attributes.find(keyval_for<H>(key));
}

/// Fills the outputs of a get_attr call.
void report_attribute(std::optional<void*> value, void* attribute_val, int& flag);

} // namespace cohort::api
