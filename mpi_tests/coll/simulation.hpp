/// A machine of any size in one thread, on which the library's own algorithms run as nonblocking tasks.
///
/// It stands in for src/coll/team.cpp. Time passes in rounds: in each, every message whose receive has been posted is
/// delivered, and then the tasks go on. Nothing is buffered, so an algorithm that needs buffering deadlocks here.
#pragma once

#include "coll/team.hpp"

#include <functional>
#include <string>
#include <vector>

namespace cohort::simulation {

struct Cost {
    int rounds = 0;
    // The most that any one rank sends or receives.
    Count messages = 0;
    Count bytes = 0;
    // The most that any one host sends to the others.
    Count network_messages = 0;
    Count network_bytes = 0;
    Count memory = 0; ///< The peak of the heap divided by the ranks, from 1,024 on. A sanitizer hides it.
};

class Machine {
public:
    Machine(std::string description, int size, const std::function<int(int rank)>& host_of,
            bool oversubscribed = false);

    static Machine one_host(int size, bool oversubscribed = false);
    static Machine in_blocks(int size, int ranks_per_host);
    static Machine round_robin(int size, int hosts);

    int size() const { return static_cast<int>(memberships_.size()); }

    /// Runs a task on every rank. Throws the first error of any, or if they deadlock or disagree about a length.
    Cost run(const std::function<Task(const Team&)>& start) const;

    static ContextId context_of(int rank);

    std::string name;
    std::vector<int> hosts;

private:
    std::vector<Membership> memberships_;
};

/// An array of 64-bit numbers, dense or with a gap after each.
class Numbers {
public:
    static constexpr std::uint64_t untouched = 0xdeadbeef;

    explicit Numbers(Count count, bool has_gaps = false);

    std::uint64_t& operator[](Count index) { return words_[index * stride_]; }
    Buffer buffer() { return {words_.data(), std::ssize(words_) / stride_, type_}; }

    /// Also checks that the gaps are untouched.
    bool operator==(const std::vector<std::uint64_t>& expected) const;

private:
    Count stride_;
    const Datatype* type_;
    std::vector<std::uint64_t> words_;
};

} // namespace cohort::simulation
