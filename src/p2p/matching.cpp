#include "p2p/matching.hpp"

#include "engine/engine.hpp"
#include "p2p/index.hpp"
#include "registry/counters.hpp"
#include "registry/tunables.hpp"

namespace cohort {

struct PostedKey {
    static Pattern of(const PostedReceive& receive) { return receive.pattern; }
};

template <bool any_source, bool any_tag>
struct MessageKey {
    static Pattern of(const UnexpectedMessage& message) {
        return {any_source ? MPI_ANY_SOURCE : message.header.source, any_tag ? MPI_ANY_TAG : message.header.tag};
    }
};

struct MatchingContext::Indexes {
    Index<PostedReceive, PostedKey> receives;
    std::uint64_t last_age = 0;
    std::size_t wildcard_receives = 0;

    Index<UnexpectedMessage, Exactly> exactly;
    Index<UnexpectedMessage, FromAnySource> from_any_source;
    Index<UnexpectedMessage, WithAnyTag> with_any_tag;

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

bool has_wildcard(const Pattern& pattern) {
    return pattern.source == MPI_ANY_SOURCE || pattern.tag == MPI_ANY_TAG;
}

template <typename Key>
UnexpectedMessage* look_up(Index<UnexpectedMessage, Key>& index, const List<UnexpectedMessage>& messages,
                           const Pattern& pattern) {
    if (index.empty())
        for (UnexpectedMessage& message : messages)
            index.insert(message);
    return index.find(pattern);
}

} // namespace

MatchingContext::MatchingContext(MatchingId name) : id(name) {
    update_fast_paths();
}

MatchingContext::~MatchingContext() = default;

void MatchingContext::update_fast_paths() {
    obstacles_ = hashed_posted_ + (is_tracing || interruptions_ ? 1 : 0);
}

void MatchingContext::set_interruptions(Interruptions& interruptions) {
    interruptions_ = &interruptions;
    ++disruptions;
    update_fast_paths();
}

MatchingContext::Indexes& MatchingContext::indexes() {
    if (!indexes_)
        indexes_ = std::make_unique<Indexes>();
    return *indexes_;
}

void MatchingContext::withdraw(PostedReceive& receive) {
    if (receive.age == 0) {
        receive.unlink();
        return;
    }
    indexes_->receives.remove(receive);
    indexes_->wildcard_receives -= has_wildcard(receive.pattern) ? 1 : 0;
    --hashed_posted_;
    --obstacles_;
    receive.age = 0;
}

PostedReceive* MatchingContext::find_hashed_receive(int source, Tag tag) {
    PostedReceive* oldest = indexes_->receives.find({source, tag});
    if (indexes_->wildcard_receives == 0)
        return oldest;
    for (const Pattern key :
         {Pattern{MPI_ANY_SOURCE, tag}, Pattern{source, MPI_ANY_TAG}, Pattern{MPI_ANY_SOURCE, MPI_ANY_TAG}}) {
        PostedReceive* other = indexes_->receives.find(key);
        if (other && (!oldest || other->age < oldest->age))
            oldest = other;
    }
    return oldest;
}

PostedReceive* MatchingContext::take_posted(int source, Tag tag) {
    if (PostedReceive* hashed = hashed_posted_ > 0 ? find_hashed_receive(source, tag) : nullptr) {
        withdraw(*hashed);
        return hashed;
    }
    for (int steps = 0; PostedReceive & receive : posted_) {
        if (receive.pattern.matches(source, tag)) {
            receive.unlink();
            return &receive;
        }
        if (++steps > tunables.match_list_length) {
            hash_receives();
            return take_posted(source, tag);
        }
    }
    return nullptr;
}

void MatchingContext::hash_receives() {
    Indexes& hashed = indexes();
    for (; !posted_.empty(); ++hashed_posted_, ++obstacles_) {
        PostedReceive& receive = posted_.pop_front();
        receive.age = ++hashed.last_age;
        hashed.wildcard_receives += has_wildcard(receive.pattern) ? 1 : 0;
        hashed.receives.insert(receive);
    }
}

void MatchingContext::add_unexpected(UnexpectedMessage& message) {
    unexpected_.push_back(message);
    if (indexes_)
        indexes_->for_messages([&](auto& index) { index.insert(message); });
}

void MatchingContext::remove_unexpected(UnexpectedMessage& message) {
    List<UnexpectedMessage>::remove(message);
    if (indexes_)
        indexes_->for_messages([&](auto& index) { index.remove(message); });
}

UnexpectedMessage* MatchingContext::search_unexpected(const Pattern& pattern) {
    for (int steps = 0; UnexpectedMessage & message : unexpected_) {
        if (pattern.matches(message.header.source, message.header.tag))
            return &message;
        if (++steps <= tunables.match_list_length)
            continue;
        // A pattern with both wildcards has matched the first message.
        if (pattern.source == MPI_ANY_SOURCE)
            return look_up(indexes().from_any_source, unexpected_, pattern);
        if (pattern.tag == MPI_ANY_TAG)
            return look_up(indexes().with_any_tag, unexpected_, pattern);
        return look_up(indexes().exactly, unexpected_, pattern);
    }
    return nullptr;
}

void MatchingContext::for_each_posted(const std::function<void(PostedReceive&)>& visit) const {
    if (indexes_)
        indexes_->receives.for_each(visit);
    for (PostedReceive& receive : posted_)
        visit(receive);
}

std::optional<ProcessId> MatchingContext::sender_of(const Pattern& pattern) const {
    if (pattern.source == MPI_ANY_SOURCE)
        return std::nullopt;
    return senders ? (*senders)[pattern.source] : engine().processes.id_of(GlobalId{pattern.source});
}

} // namespace cohort
