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

bool LostFrames::is_explained_by_exit(std::span<Link* const> links) {
    return std::ranges::any_of(suspects_, &Link::has_had_farewell, &Suspect::link) ||
           std::ranges::any_of(links, [&](const Link* link) {
               return link->has_had_farewell() && blamed_for_exit_.insert(link).second;
           });
}

void LostFrames::watch(Nanoseconds time, std::span<Link* const> links) {
    std::erase_if(suspects_, [](const Suspect& suspect) { return suspect.link->has_confirmed(suspect.sent); });
    if (suspects_.empty() || time - noted_at_ < Link::grace)
        return;
    if (!is_explained_by_exit(links))
        suspects_.front().link->fail_because(suspects_.size() == 1
                                                 ? describe(error_)
                                                 : fmt::format("{}, on the way to it or to one of {} other ranks",
                                                               describe(error_), suspects_.size() - 1));
    suspects_.clear();
}

} // namespace cohort::ofi
