/// What a layer above needs in order to say why a wait takes so long. None of it is on the way of a message.
#pragma once

#include "p2p/matching.hpp"
#include "p2p/progress.hpp"

#include <vector>

namespace cohort {

class Peer;

/// A wait in which nothing has happened for a while. It ends as soon as anything does, even if the wait goes on.
class LongWait {
public:
    /// How long nothing must have happened, and from then on the longest time between two looks.
    static constexpr Nanoseconds period = 200 * millisecond;

    struct Observer {
        /// Called at the start, and then after each look at the inbox that has found nothing, not even on its way.
        void (*goes_on)(const LongWait& wait);
        void (*ends)(const LongWait& wait);
    };
    static inline const Observer* observer = nullptr;

    LongWait(Condition condition, WaitStyle wait_style) : over(condition), style(wait_style) {}
    LongWait(const LongWait&) = delete;
    LongWait& operator=(const LongWait&) = delete;
    ~LongWait() { observer->ends(*this); }

    const Condition over;
    const WaitStyle style;
};

/// A blocking probe, which unlike a receive leaves no trace in its mailbox.
struct Probing : Hook<> {
    Probing(const MatchingContext& where, const Pattern& wanted) : matching(where), pattern(wanted) {
        all.push_back(*this);
    }
    Probing(const Probing&) = delete;
    Probing& operator=(const Probing&) = delete;
    ~Probing() { unlink(); }

    static List<Probing> all;

    const MatchingContext& matching;
    const Pattern pattern;
};

inline constinit List<Probing> Probing::all;

/// A message that its receiver has not matched yet.
struct PendingSend {
    Envelope envelope;
    Count bytes;
    Completion* completion;
    bool is_being_cancelled;
};

/// Oldest first.
std::vector<PendingSend> pending_sends(const Peer& peer);

} // namespace cohort
