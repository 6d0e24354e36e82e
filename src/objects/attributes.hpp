/// The values that a program caches on communicators, datatypes and windows, and the keys that name them.
///
/// The program's callbacks run without the lock and may call MPI, even on the object at hand, so no position in the
/// list is trusted across one. When a callback fails or throws, the attribute stays as it was and an Error follows.
#pragma once

#include "base/error.hpp"
#include "base/object.hpp"

#include <optional>
#include <vector>

namespace cohort {

/// A key stays valid, even after the program has freed it, for as long as an attribute uses it.
class Keyval : public Object {
public:
    Keyval();
    ~Keyval() override;

    /// The key with this number, or null.
    static Keyval* find(int number);
    int number() const { return number_; }

    /// Gives up the program's reference, the first time that it is called.
    void free();

    /// The program's callbacks, called without the lock. Both return an MPI error code.
    virtual int on_copy(std::uintptr_t owner, void* value, std::optional<void*>& copy) const = 0;
    virtual int on_delete(std::uintptr_t owner, void* value) const = 0;

private:
    int number_;
    bool freed_ = false;
};

/// `owner` is always the object that holds these attributes; its handle is what the callbacks are given.
class Attributes {
public:
    bool empty() const { return entries_.empty(); }

    std::optional<void*> find(const Keyval& key) const;

    /// Deletes the old value first, if there is one.
    void set(const Object& owner, Keyval& key, void* value);
    void erase(const Object& owner, const Keyval& key);

    /// Deletes every attribute, the newest first. Call it while the owner's handle is still valid.
    void clear(const Object& owner);

    /// Runs the copy callbacks on the attributes of `original`. On an error, deletes the copies made so far.
    void copy(const Object& owner, const Attributes& original, const Object& original_owner);

private:
    struct Entry {
        Ref<Keyval> key;
        void* value;
        bool deleting = false; ///< Its callback is running, and must not be started again from within.
    };

    Entry* entry_for(const Keyval& key);
    std::optional<Error> try_erase(const Object& owner, const Keyval& key);

    std::vector<Entry> entries_; ///< Oldest first.
};

} // namespace cohort
