/// Message matching, for every transport: a context's queue of posted receives and its queue of unexpected messages.
///
/// The oldest match wins. It is nearly always at the front of its queue, so a queue is a plain list until a search has
/// had to go far. Then it is hashed, and matching takes constant time however long the queue is, with wildcards too.
/// The context owns neither receives nor messages.
#pragma once

#include "base/list.hpp"
#include "group/group.hpp"
#include "p2p/packet.hpp"

#include <functional>
#include <memory>

namespace cohort {

struct PostedKey;
class SpeculativeTail;

struct PostedReceive : Hook<PostedKey> {
    PostedReceive() = default;
    explicit PostedReceive(const Pattern& wanted) : pattern(wanted) {}

    Pattern pattern{};
    std::uint64_t age = 0; ///< Its place among the hashed receives, from 1. 0 while it is in the list.
};

/// The key under which the receives with these wildcards look for a message.
template <bool any_source, bool any_tag>
struct MessageKey;
using Exactly = MessageKey<false, false>;
using FromAnySource = MessageKey<true, false>;
using WithAnyTag = MessageKey<false, true>;

/// A message that arrived before its receive. The payload of its packet follows it in memory.
struct UnexpectedMessage : Hook<>, Hook<Exactly>, Hook<FromAnySource>, Hook<WithAnyTag> {
    Header header;
    Sequence sequence = 0;
    SpeculativeTail* tail = nullptr; ///< Of a `speculative` packet, until a receive has it.

    const std::byte* payload() const { return reinterpret_cast<const std::byte*>(this + 1); }
};

/// Says which messages of a context must no longer be sent, received or waited for. That never ends for a tag.
class Interruptions {
public:
    /// Null for those that may go on.
    virtual const Error* interruption_of(const MatchingContext& matching, Tag tag) const = 0;

    /// This process leaves the call that has `tag` over a failure, with messages unsent that others may wait for.
    virtual void abandon(Tag tag) = 0;

protected:
    ~Interruptions() = default;
};

class MatchingContext {
public:
    explicit MatchingContext(MatchingId name);
    ~MatchingContext();

    /// Whether a message may go straight to a receive that was never posted: both queues are empty, and no tool traces.
    bool may_be_bypassed() const { return posted_.empty() && unexpected_.empty() && obstacles_ == 0; }
    /// For when `is_tracing` has changed.
    void update_fast_paths();

    void post(PostedReceive& receive) { posted_.push_back(receive); }
    void withdraw(PostedReceive& receive);

    /// Null if there is none, if it is hashed, or while a tool traces.
    PostedReceive* oldest_posted() const { return obstacles_ > 0 || posted_.empty() ? nullptr : &posted_.front(); }
    /// Removes the oldest receive that matches, or returns null.
    PostedReceive* take_posted(int source, Tag tag);

    void add_unexpected(UnexpectedMessage& message);
    void remove_unexpected(UnexpectedMessage& message);

    /// The oldest message that matches, or null. It stays in the queue.
    UnexpectedMessage* find_unexpected(const Pattern& pattern) {
        if (unexpected_.empty())
            return nullptr;
        UnexpectedMessage& oldest = unexpected_.front();
        return pattern.matches(oldest.header.source, oldest.header.tag) ? &oldest : search_unexpected(pattern);
    }

    const List<UnexpectedMessage>& unexpected() const { return unexpected_; }
    void for_each_posted(const std::function<void(PostedReceive&)>& visit) const;
    bool has_posted() const { return !posted_.empty() || hashed_posted_ > 0; }

    /// The process that a pattern's source stands for. Nothing for MPI_ANY_SOURCE.
    std::optional<ProcessId> sender_of(const Pattern& pattern) const;
    /// For a receive or a probe that waits here.
    Operation::Description describe(Operation::Kind kind, const Pattern& pattern) const {
        const auto context = static_cast<std::uint64_t>(id);
        return {
            .kind = kind, .peer = sender_of(pattern), .context = context, .tag = pattern.tag, .own_context = context};
    }

    /// From now on it asks `interruptions`, which must outlive it. p2p/operations.hpp deals with what is under way.
    void set_interruptions(Interruptions& interruptions);
    const Error* interruption_of(Tag tag) const {
        return interruptions_ ? interruptions_->interruption_of(*this, tag) : nullptr;
    }
    void abandon(Tag tag) const {
        if (interruptions_)
            interruptions_->abandon(tag);
    }

    const MatchingId id;
    const Group* senders = nullptr; ///< A source is a rank in this group, or a global id if it is null.
    /// Set while a possible sender has failed and the program has not acknowledged that: a wildcard may not wait then.
    const Error* wildcard_failure = nullptr;

private:
    struct Indexes;

    Indexes& indexes();
    PostedReceive* find_hashed_receive(int source, Tag tag);
    void hash_receives();
    UnexpectedMessage* search_unexpected(const Pattern& pattern);

    List<PostedReceive, PostedKey> posted_; ///< All younger than the hashed ones.
    std::size_t obstacles_ = 0;             ///< The hashed receives, tracing and interruptions: one test for all.
    List<UnexpectedMessage> unexpected_;    ///< Hashed ones too. An index holds all of these, or is unused.
    std::unique_ptr<Indexes> indexes_;
    std::size_t hashed_posted_ = 0;
    Interruptions* interruptions_ = nullptr;
};

} // namespace cohort
