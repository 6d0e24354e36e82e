/// The agreement of comm/consensus.hpp on simulated machines, whose members fail at chosen moments.
#include "comm/consensus.hpp"
#include "comm/recovery_message.hpp"
#include "support/catch.hpp"

#include <algorithm>
#include <bit>
#include <deque>
#include <random>

using namespace cohort;

namespace {

/// Members run several agreements, one after the other. An event is a start, the sending or the arrival of a message,
/// or the news of a failure at one member. A seed orders them, and only messages on one channel keep their order.
class Machine {
public:
    struct Failure {
        int rank;
        int event; ///< The member fails before this one.
    };

    Machine(int size, int agreements, unsigned seed) : agreements_(agreements), random_(seed) {
        members_.reserve(size);
        for (int rank = 0; rank < size; ++rank) {
            members_.push_back({Consensus(rank, size)});
            events_.push_back({Kind::start, rank, rank});
        }
    }

    /// Returns the number of events.
    int run(const std::vector<Failure>& failures) {
        int count = 0;
        for (; !events_.empty(); ++count) {
            for (const Failure& failure : failures)
                if (failure.event == count)
                    fail_member(failure.rank);
            std::swap(events_[random_() % events_.size()], events_.back());
            const Event event = events_.back();
            events_.pop_back();
            if (members_[event.at].is_alive)
                handle(event);
        }
        return count;
    }

    /// Empty if all survivors have decided alike, on every survivor's contribution and on no false failure.
    std::string fault() const {
        const auto survivor = std::ranges::find(members_, true, &Member::is_alive);
        for (const Member& member : members_) {
            if (member.is_alive && std::ssize(member.decisions) != agreements_)
                return "a survivor waits for ever";
            if (member.is_alive && member.decisions != survivor->decisions)
                return "two survivors have decided differently";
        }
        for (const Ballot& decision : survivor->decisions)
            if (const std::string found = fault_in(decision); !found.empty())
                return found;
        return "";
    }

    int messages() const { return messages_; }
    /// The longest chain of messages that any decision has waited for.
    int depth() const { return std::ranges::max_element(members_, {}, &Member::depth)->depth; }

private:
    enum class Kind : std::uint8_t { start, send, arrival, news };
    struct Event {
        Kind kind;
        int at;
        int other;
    };
    struct Letter {
        Consensus::Message message;
        int depth;
    };
    struct Member {
        Consensus consensus;
        bool is_alive = true;
        int depth = 0;
        std::deque<std::pair<int, Letter>> unsent{};
        std::vector<Ballot> decisions{};
    };

    static int flag_of(int rank) { return ~(1 << rank % 30); }
    static ContextId context_of(int rank) { return static_cast<ContextId>(rank / 100); }

    std::string fault_in(const Ballot& decision) const {
        int flags = -1;
        for (int rank = 0; rank < std::ssize(members_); ++rank) {
            const bool is_said_to_have_failed = std::ranges::binary_search(decision.failed, rank);
            if (is_said_to_have_failed && members_[rank].is_alive)
                return "a survivor is said to have failed";
            if (decision.context_of(rank) == context_of(rank))
                flags &= flag_of(rank);
            else if (!is_said_to_have_failed)
                return "a member is left out, but is not said to have failed";
        }
        return flags == decision.flags[0] ? "" : "the flags are not those of the contributors";
    }

    void fail_member(int rank) {
        members_[rank].is_alive = false;
        for (int other = 0; other < std::ssize(members_); ++other)
            events_.push_back({Kind::news, other, rank});
    }

    void handle(const Event& event) {
        Member& member = members_[event.at];
        switch (event.kind) {
        case Kind::start: {
            Ballot own;
            own.flags[0] = flag_of(event.at);
            own.contexts.push_back({event.at, event.at + 1, context_of(event.at)});
            member.consensus.start(own);
            break;
        }
        case Kind::send: {
            auto& [to, letter] = member.unsent.front();
            channels_[{event.at, to}].push_back(std::move(letter));
            events_.push_back({Kind::arrival, to, event.at});
            member.unsent.pop_front();
            ++messages_;
            break;
        }
        case Kind::arrival: {
            std::deque<Letter>& channel = channels_[{event.other, event.at}];
            member.depth = std::max(member.depth, channel.front().depth);
            member.consensus.receive(event.other, channel.front().message);
            channel.pop_front();
            break;
        }
        case Kind::news: member.consensus.note_failed(event.other);
        }
        collect_from(event.at);
    }

    /// As in the library, a member learns of the failures in a decision at once.
    void collect_from(int rank) {
        Member& member = members_[rank];
        for (const auto& [number, decision] : std::exchange(member.consensus.decisions, {})) {
            for (const int failed : decision.failed)
                member.consensus.note_failed(failed);
            member.decisions.push_back(decision);
            if (std::ssize(member.decisions) < agreements_)
                events_.push_back({Kind::start, rank, rank});
        }
        for (auto& [to, message] : std::exchange(member.consensus.outbox, {})) {
            member.unsent.emplace_back(to, Letter{std::move(message), member.depth + 1});
            events_.push_back({Kind::send, rank, to});
        }
    }

    const int agreements_;
    std::mt19937 random_;
    std::vector<Member> members_;
    std::map<std::pair<int, int>, std::deque<Letter>> channels_;
    std::vector<Event> events_;
    int messages_ = 0;
};

/// Runs with `failures`, and then with each further failure at each later event, up to `most` of them.
void try_all_failures(int size, unsigned seed, int most, std::vector<Machine::Failure> failures = {}) {
    Machine machine(size, /*agreements=*/2, seed);
    const int events = machine.run(failures);
    if (const std::string fault = machine.fault(); !fault.empty()) {
        std::string history;
        for (const Machine::Failure& failure : failures)
            history += ", " + std::to_string(failure.rank) + " at " + std::to_string(failure.event);
        FAIL(fault << ": " << size << " members, seed " << seed << history);
    }
    if (std::ssize(failures) == std::min(most, size - 1))
        return;
    const int first = failures.empty() ? 0 : failures.back().event;
    for (int rank = 0; rank < size; ++rank) {
        if (std::ranges::count(failures, rank, &Machine::Failure::rank) > 0)
            continue;
        for (int event = first; event < events; ++event) {
            failures.push_back({rank, event});
            try_all_failures(size, seed, most, failures);
            failures.pop_back();
        }
    }
}

/// Half of the victims are the lowest ranks, which lead in turn.
void try_random_failures(int size, unsigned seed) {
    constexpr int agreements = 3;
    std::mt19937 random(seed);
    std::map<int, int> events;
    for (int left = 1 + static_cast<int>(random() % 12), leader = 0; left > 0; --left)
        events.emplace(random() % 2 == 0 ? leader++ : random() % size, random() % (5UL * agreements * size));
    std::vector<Machine::Failure> failures;
    failures.reserve(events.size());
    for (const auto& [rank, event] : events)
        failures.push_back({rank, event});
    Machine machine(size, agreements, seed);
    machine.run(failures);
    INFO("seed " << seed);
    REQUIRE(machine.fault().empty());
}

} // namespace

TEST_CASE("an agreement takes two messages for each member, in twice the logarithm of steps") {
    for (const int size : {1, 2, 7, 64, 4096}) {
        Machine machine(size, /*agreements=*/1, /*seed=*/1);
        machine.run({});
        REQUIRE(machine.fault().empty());
        REQUIRE(machine.messages() == 2 * (size - 1));
        REQUIRE(machine.depth() <= 2 * static_cast<int>(std::bit_width(static_cast<unsigned>(size - 1))));
    }
}

TEST_CASE("the failure of the root adds only a logarithm of messages") {
    constexpr int size = 4096;
    for (unsigned seed = 0; seed < 4; ++seed) {
        Machine machine(size, /*agreements=*/1, seed);
        machine.run({{0, static_cast<int>(seed) * size}});
        REQUIRE(machine.fault().empty());
        REQUIRE(machine.messages() <= 2 * size + 4 * 12);
    }
}

TEST_CASE("survivors agree whichever one or two members fail, at whichever events") {
    for (int size = 2; size <= 5; ++size)
        for (unsigned seed = 0; seed < (size <= 4 ? 8U : 1U); ++seed)
            try_all_failures(size, seed, 2);
}

TEST_CASE("survivors among 4,096 agree, with seeded failures") {
    for (unsigned seed = 0; seed < 2; ++seed)
        try_random_failures(4096, seed);
}

TEST_CASE("survivors agree whichever three members fail, at greater sizes and for many more seeds", "[.slow]") {
    for (int size = 4; size <= 6; ++size)
        try_all_failures(size, /*seed=*/0, 3);
    for (int size = 6; size <= 7; ++size)
        try_all_failures(size, /*seed=*/0, 2);
    for (unsigned seed = 2; seed < 300; ++seed)
        try_random_failures(4096, seed);
    for (unsigned seed = 0; seed < 100'000; ++seed)
        try_random_failures(13 + static_cast<int>(seed % 20), seed);
}

TEST_CASE("a message about failures is read as it was written, and refused if its lists are out of order") {
    RecoveryMessage message{.kind = RecoveryMessage::Kind::consensus, .failed_rank = 2, .reason = "why"};
    message.step.ballot.failed = {1, 5};
    message.step.ballot.contexts = {{0, 3, ContextId{7}}};
    const RecoveryMessage read = RecoveryMessage::parse(message.bytes());
    REQUIRE(read.step.ballot == message.step.ballot);
    REQUIRE(read.bytes() == message.bytes());
    REQUIRE(read.fits(6));
    REQUIRE(!read.fits(5));
    message.step.ballot.failed = {5, 1};
    REQUIRE_THROWS(RecoveryMessage::parse(message.bytes()));
}
