/// An intrusive hash table from patterns to queues: entries with one key stay in the order of their insertion.
#pragma once

#include "base/list.hpp"
#include "p2p/envelope.hpp"

#include <cstddef>
#include <vector>

namespace cohort {

/// `Key::of(entry)` gives an entry's pattern, and the entry has a `Hook<Key>`.
template <typename Entry, typename Key>
class Index {
public:
    bool empty() const { return size_ == 0; }

    void insert(Entry& entry) {
        if (++size_ > buckets_.size())
            grow();
        bucket(Key::of(entry)).push_back(entry);
    }

    void remove(Entry& entry) {
        --size_;
        Bucket::remove(entry);
    }

    /// The oldest entry whose key is exactly `key`, or null. The index must not be empty.
    Entry* find(const Pattern& key) {
        for (Entry& entry : bucket(key))
            if (Key::of(entry) == key)
                return &entry;
        return nullptr;
    }

    template <typename Visit>
    void for_each(const Visit& visit) const {
        for (const Bucket& entries : buckets_)
            for (Entry& entry : entries)
                visit(entry);
    }

private:
    using Bucket = List<Entry, Key>;

    /// Programs often use consecutive tags, so those get neighbouring buckets, which share cache lines.
    Bucket& bucket(const Pattern& key) {
        constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
        const std::uint64_t run = static_cast<std::uint64_t>(key.source) * golden_ratio + (key.tag >> 6);
        return buckets_[(((run ^ run >> 32) * golden_ratio >> 32) + key.tag) & (buckets_.size() - 1)];
    }

    void grow() {
        std::vector<Bucket> old(buckets_.empty() ? 64 : 4 * buckets_.size());
        old.swap(buckets_);
        for (Bucket& entries : old) {
            while (!entries.empty()) {
                Entry& entry = entries.pop_front();
                bucket(Key::of(entry)).push_back(entry);
            }
        }
    }

    std::vector<Bucket> buckets_;
    std::size_t size_ = 0;
};

} // namespace cohort
