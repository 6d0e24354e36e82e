#include "transport/ofi/lost_frames.hpp"

#include "base/error.hpp"

#include <algorithm>

namespace cohort::ofi {

void LostFrames::note(int error, std::span<Link* const> links) {
    if (suspects_.empty()) {
        error_ = error;
        noted_at_ = now();
    }
    suspects_.clear();
    for (const Link* link : links)
        if (!link->has_confirmed(link->sent()))
            suspects_.push_back({link, link->sent()});
}

void LostFrames::watch(Nanoseconds time, std::span<Link* const> links) {
    std::erase_if(suspects_, [](const Suspect& suspect) { return suspect.link->has_confirmed(suspect.sent); });
    if (suspects_.empty() || time - noted_at_ < Link::grace)
        return;
    if (std::ranges::none_of(links, &Link::has_had_farewell))
        suspects_.front().link->fail_because(suspects_.size() == 1
                                                 ? describe(error_)
                                                 : fmt::format("{}, on the way to it or to one of {} other ranks",
                                                               describe(error_), suspects_.size() - 1));
    suspects_.clear();
}

} // namespace cohort::ofi
