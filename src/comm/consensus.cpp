#include "comm/consensus.hpp"

#include <algorithm>
#include <ranges>

namespace cohort {
namespace {

using Kind = Consensus::Message::Kind;

void add_to(std::optional<Ballot>& combined, const Ballot& ballot) {
    if (combined)
        combined->combine(ballot);
    else
        combined = ballot;
}

} // namespace

std::uint64_t Consensus::start(Ballot own) {
    const std::uint64_t number = started_++;
    Agreement& agreement = open_[number];
    own.oldest_open = open_.begin()->first;
    add_to(agreement.combined, own);
    advance(number);
    return number;
}

void Consensus::receive(int from, const Message& message) {
    const std::uint64_t number = message.number;
    if (is_absent(from) || number < forgotten_)
        return;
    if (const auto known = decided_.find(number); known != decided_.end()) {
        if (message.kind != Kind::decision)
            outbox.push_back({from, {Kind::decision, number, known->second}});
        return;
    }
    if (message.kind == Kind::decision) {
        if (number < started_) // None is made without this member.
            decide(number, message.ballot);
        return;
    }
    Agreement& agreement = open_[number];
    agreement.askers.insert(from);
    if (message.kind == Kind::contribution) {
        agreement.heard.insert(from);
        add_to(agreement.combined, message.ballot);
        advance(number);
    }
}

void Consensus::note_failed(int rank) {
    failed_.insert(rank);
    note_absent(rank);
}

void Consensus::note_absent(int rank) {
    absent_.insert(rank);
    for (auto next = open_.begin(); next != open_.end();)
        advance(next++->first);
}

std::vector<int> Consensus::awaited() const {
    std::vector<int> ranks;
    for (const auto& [number, agreement] : open_) {
        if (number >= started_)
            break;
        const std::vector<int> children = missing_children(agreement);
        ranks.insert(ranks.end(), children.begin(), children.end());
        if (children.empty() && agreement.sent_to)
            ranks.push_back(*agreement.sent_to);
    }
    return ranks;
}

std::optional<int> Consensus::parent() const {
    for (int ancestor = rank_; ancestor > 0;)
        if (ancestor &= ancestor - 1; !is_absent(ancestor))
            return ancestor;
    int root = 0;
    while (root < rank_ && is_absent(root))
        ++root;
    return root < rank_ ? std::optional(root) : std::nullopt;
}

/// The nearest live descendants of `ancestor`, as if this member were absent too.
void Consensus::add_children(int ancestor, std::vector<int>& children) const {
    for (int step = 1; (ancestor & step) == 0 && step < size_ - ancestor; step *= 2) {
        if (const int child = ancestor + step; child == rank_ || is_absent(child))
            add_children(child, children);
        else
            children.push_back(child);
    }
}

std::vector<int> Consensus::missing_children(const Agreement& agreement) const {
    std::vector<int> children;
    add_children(parent() ? rank_ : 0, children);
    std::erase_if(children, [&](int child) { return agreement.heard.contains(child); });
    return children;
}

void Consensus::advance(std::uint64_t number) {
    if (number >= started_)
        return;
    Agreement& agreement = open_.at(number);
    const std::optional<int> upwards = parent();
    if (const std::vector<int> missing = missing_children(agreement); !missing.empty()) {
        for (const int child : missing)
            if (!upwards && rank_ != 0 && agreement.queried.insert(child).second)
                outbox.push_back({child, {Kind::query, number, {}}});
        return;
    }
    if (upwards && upwards == agreement.sent_to)
        return;

    Ballot ballot = *agreement.combined;
    ballot.failed.clear();
    std::ranges::set_union(agreement.combined->failed, failed_, std::back_inserter(ballot.failed));
    if (!upwards)
        return decide(number, std::move(ballot));
    agreement.sent_to = upwards;
    outbox.push_back({*upwards, {Kind::contribution, number, std::move(ballot)}});
}

void Consensus::decide(std::uint64_t number, Ballot ballot) {
    // The highest child has the largest subtree, and so goes first.
    const std::set<int> askers = std::move(open_.extract(number).mapped().askers);
    for (const int asker : std::views::reverse(askers))
        if (!is_absent(asker))
            outbox.push_back({asker, {Kind::decision, number, ballot}});

    const std::uint64_t oldest_here = open_.empty() ? number : std::min(number, open_.begin()->first);
    forgotten_ = std::max(forgotten_, std::min(ballot.oldest_open, oldest_here));
    decided_.erase(decided_.begin(), decided_.lower_bound(forgotten_));
    decided_[number] = ballot;
    decisions.emplace_back(number, std::move(ballot));
}

} // namespace cohort
