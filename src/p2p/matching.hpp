/// The matcher, for every transport: receives that wait for a message, and messages that wait for a receive.
///
/// The oldest match wins. It is nearly always at the front of its queue, so a queue is a plain list until a search has
/// had to go far. Then it is hashed, and matching takes constant time however many wait, with wildcards too. The
/// mailbox owns neither receives nor messages.
#pragma once

#include "base/list.hpp"
#include "p2p/packet.hpp"

#include <memory>
#include <vector>

namespace cohort {

struct PostedKey;
class Tail;

struct Posted : Hook<PostedKey> {
    Posted() = default;
    explicit Posted(const Pattern& wanted) : pattern(wanted) {}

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
struct Message : Hook<>, Hook<Exactly>, Hook<FromAnySource>, Hook<WithAnyTag> {
    Header header;
    Serial serial = 0;
    Tail* tail = nullptr; ///< Of a `head`, until a receive has it.

    const std::byte* payload() const { return reinterpret_cast<const std::byte*>(this + 1); }
};

class MatchingContext {
public:
    explicit MatchingContext(MatchingId name);
    ~MatchingContext();

    bool is_empty() const { return receives_.empty() && messages_.empty() && hashed_receives_ == 0; }

    void post(Posted& receive) { receives_.push_back(receive); }
    void withdraw(Posted& receive);

    /// Null if there is none, or if it is hashed.
    Posted* oldest_receive() const { return hashed_receives_ > 0 || receives_.empty() ? nullptr : &receives_.front(); }
    /// Removes the oldest receive that matches, or returns null.
    Posted* take_receive(int source, Tag tag);

    void hold(Message& message);
    void remove(Message& message);

    /// The oldest message that matches, or null. It stays in the mailbox.
    Message* find_message(const Pattern& pattern) {
        if (messages_.empty())
            return nullptr;
        Message& oldest = messages_.front();
        return pattern.matches(oldest.header.source, oldest.header.tag) ? &oldest : search_messages(pattern);
    }

    const List<Message>& messages() const { return messages_; }
    std::vector<const Posted*> awaited() const;

    const MatchingId id;

private:
    struct Indexes;

    Indexes& indexes();
    Posted* find_hashed_receive(int source, Tag tag);
    void hash_receives();
    Message* search_messages(const Pattern& pattern);

    List<Posted, PostedKey> receives_; ///< All younger than the hashed ones.
    std::size_t hashed_receives_ = 0;
    List<Message> messages_; ///< All of them. Each index holds all too, or none.
    std::unique_ptr<Indexes> indexes_;
};

} // namespace cohort
