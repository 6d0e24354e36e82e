#include "p2p/matching.hpp"

#include "p2p/index.hpp"

namespace cohort {

struct PostedKey {
    static Pattern of(const Posted& receive) { return receive.pattern; }
};

template <bool any_source, bool any_tag>
struct MessageKey {
    static Pattern of(const Message& message) {
        return {any_source ? MPI_ANY_SOURCE : message.header.source, any_tag ? MPI_ANY_TAG : message.header.tag};
    }
};

struct MatchingContext::Indexes {
    Index<Posted, PostedKey> receives;
    std::uint64_t last_age = 0;
    std::size_t wildcard_receives = 0;

    Index<Message, Exactly> exactly;
    Index<Message, FromAnySource> from_any_source;
    Index<Message, WithAnyTag> with_any_tag;

    /// Visits each index of messages that is in use.
    template <typename Visit>
    void for_messages(const Visit& visit) {
        if (!exactly.empty())
            visit(exactly);
        if (!from_any_source.empty())
            visit(from_any_source);
        if (!with_any_tag.empty())
            visit(with_any_tag);
    }
};

namespace {

/// Up to this many steps, walking a list is cheaper than hashing it.
constexpr int longest_walk = 8;

bool has_wildcard(const Pattern& pattern) {
    return pattern.source == MPI_ANY_SOURCE || pattern.tag == MPI_ANY_TAG;
}

template <typename Key>
Message* look_up(Index<Message, Key>& index, const List<Message>& messages, const Pattern& pattern) {
    if (index.empty())
        for (Message& message : messages)
            index.insert(message);
    return index.find(pattern);
}

} // namespace

MatchingContext::MatchingContext(MatchingId name) : id(name) {}
MatchingContext::~MatchingContext() = default;

MatchingContext::Indexes& MatchingContext::indexes() {
    if (!indexes_)
        indexes_ = std::make_unique<Indexes>();
    return *indexes_;
}

void MatchingContext::withdraw(Posted& receive) {
    if (receive.age == 0) {
        receive.unlink();
        return;
    }
    indexes_->receives.remove(receive);
    indexes_->wildcard_receives -= has_wildcard(receive.pattern) ? 1 : 0;
    --hashed_receives_;
    receive.age = 0;
}

Posted* MatchingContext::find_hashed_receive(int source, Tag tag) {
    Posted* oldest = indexes_->receives.find({source, tag});
    if (indexes_->wildcard_receives == 0)
        return oldest;
    for (const Pattern key :
         {Pattern{MPI_ANY_SOURCE, tag}, Pattern{source, MPI_ANY_TAG}, Pattern{MPI_ANY_SOURCE, MPI_ANY_TAG}}) {
        Posted* other = indexes_->receives.find(key);
        if (other && (!oldest || other->age < oldest->age))
            oldest = other;
    }
    return oldest;
}

Posted* MatchingContext::take_receive(int source, Tag tag) {
    if (Posted* hashed = hashed_receives_ > 0 ? find_hashed_receive(source, tag) : nullptr) {
        withdraw(*hashed);
        return hashed;
    }
    for (int steps = 0; Posted & receive : receives_) {
        if (receive.pattern.matches(source, tag)) {
            receive.unlink();
            return &receive;
        }
        if (++steps > longest_walk) {
            hash_receives();
            return take_receive(source, tag);
        }
    }
    return nullptr;
}

void MatchingContext::hash_receives() {
    Indexes& hashed = indexes();
    for (; !receives_.empty(); ++hashed_receives_) {
        Posted& receive = receives_.pop_front();
        receive.age = ++hashed.last_age;
        hashed.wildcard_receives += has_wildcard(receive.pattern) ? 1 : 0;
        hashed.receives.insert(receive);
    }
}

void MatchingContext::hold(Message& message) {
    messages_.push_back(message);
    if (indexes_)
        indexes_->for_messages([&](auto& index) { index.insert(message); });
}

void MatchingContext::remove(Message& message) {
    List<Message>::remove(message);
    if (indexes_)
        indexes_->for_messages([&](auto& index) { index.remove(message); });
}

Message* MatchingContext::search_messages(const Pattern& pattern) {
    for (int steps = 0; Message & message : messages_) {
        if (pattern.matches(message.header.source, message.header.tag))
            return &message;
        if (++steps <= longest_walk)
            continue;
        // A pattern with both wildcards has matched the first message.
        if (pattern.source == MPI_ANY_SOURCE)
            return look_up(indexes().from_any_source, messages_, pattern);
        if (pattern.tag == MPI_ANY_TAG)
            return look_up(indexes().with_any_tag, messages_, pattern);
        return look_up(indexes().exactly, messages_, pattern);
    }
    return nullptr;
}

std::vector<const Posted*> MatchingContext::awaited() const {
    std::vector<const Posted*> receives;
    if (indexes_)
        indexes_->receives.for_each([&](const Posted& receive) { receives.push_back(&receive); });
    for (const Posted& receive : receives_)
        receives.push_back(&receive);
    return receives;
}

} // namespace cohort
