#include "transport/ofi/rails.hpp"

#include "registry/tunables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cassert>
#include <cmath>
#include <utility>

namespace cohort::ofi {
namespace {

/// An unanswered probe is repeated after this long, and then at intervals that double.
constexpr Nanoseconds probe_timeout = 20 * millisecond;
constexpr int most_probes = 10;

/// A provider may refuse every frame while it connects, which on a dead rail is for good. There is one attempt in each
/// check, and those are some milliseconds apart.
constexpr int most_attempts = 2000;

constexpr long largest_share = (1 << share_bits) - 1;
/// A further rail starts with this, so that one which turns out to be very slow holds up little.
constexpr long trial_share = 4;
/// How often a rail that has been too slow for any share gets the least one.
constexpr std::uint64_t messages_between_retries = 64;

} // namespace

Rails::Rails(const std::vector<Ends>& ends) {
    assert(!ends.empty() && ends.size() <= most_rails);
    rails_.reserve(ends.size());
    for (const Ends& each : ends)
        rails_.push_back({each});
}

Shares Rails::choose(const RailNews& news) {
    const bool retries = ++choices_ % messages_between_retries == 0;
    const double best = std::ranges::max_element(rails_, {}, &Rail::rate)->rate;
    Shares shares{};
    Count usable = 0;
    for (std::size_t rail = 0; rail < rails_.size() && usable < tunables.ofi_rails; ++rail) {
        if (rail > 0 && !news.confirmed[rail])
            continue;
        ++usable;
        const double rate = rails_[rail].rate;
        const long share = rate > 0    ? std::lround(largest_share * rate / best)
                           : rail == 0 ? largest_share
                                       : trial_share;
        shares[rail] = static_cast<std::uint8_t>(std::max<long>(share, retries ? 1 : 0));
    }
    return shares;
}

/// A geometric mean, so that a delay which all stripes of a message had, as from a late sender, moves no share.
void Rails::note_stripe(std::size_t rail, Count bytes, Nanoseconds duration) {
    const double latest = static_cast<double>(bytes) / static_cast<double>(std::max<Nanoseconds>(duration, 1));
    double& rate = rails_[rail].rate;
    rate = rate > 0 ? std::sqrt(rate * latest) : latest;
}

std::string Rails::describe(std::size_t rail) const {
    return fmt::format("{} to {}", endpoint(rail).address().text(), rails_[rail].ends.remote.text());
}

fi_addr_t Rails::address(std::size_t rail) {
    Rail& own = rails_[rail];
    if (own.address == FI_ADDR_NOTAVAIL)
        own.address = own.ends.endpoint->insert_address(own.ends.remote);
    return own.address;
}

void Rails::remove_addresses() {
    for (const Rail& rail : rails_)
        if (rail.address != FI_ADDR_NOTAVAIL)
            rail.ends.endpoint->remove_address(rail.address);
}

void Rails::probe(Nanoseconds time, RailNews& news, const Frame& frame) {
    for (std::size_t index = 1; index < rails_.size(); ++index) {
        Rail& rail = rails_[index];
        if (news.probed[index] && try_send(index, FrameKind::rail_probe_ack, frame))
            news.probed[index] = false;
        const bool is_wanted = choices_ > 0 && tunables.ofi_rails > 1 && !news.confirmed[index];
        if (is_wanted && time >= rail.next_probe && rail.probes < most_probes &&
            try_send(index, FrameKind::rail_probe, frame))
            rail.next_probe = time + (probe_timeout << rail.probes++);
    }
}

/// The frame belongs to no connection, so its loss is nobody's failure.
bool Rails::try_send(std::size_t rail, FrameKind kind, Frame frame) {
    if (rails_[rail].attempts == most_attempts)
        return false;
    ++rails_[rail].attempts;
    frame.kind = kind;
    frame.header.stamp = static_cast<std::uint32_t>(rail);
    frame.header.bytes = rail_probe_padding;
    FrameBuffer& buffer = endpoint(rail).free_buffer();
    buffer.connection = nullptr;
    new (buffer.bytes.data()) Frame(frame);
    std::memset(buffer.bytes.data() + sizeof frame, 0, rail_probe_padding);
    return endpoint(rail).send(buffer, sizeof frame + rail_probe_padding, address(rail)) == 0;
}

} // namespace cohort::ofi
