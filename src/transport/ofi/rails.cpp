#include "transport/ofi/rails.hpp"

#include "registry/tunables.hpp"

#include <cassert>
#include <utility>

namespace cohort::ofi {
namespace {

/// An unanswered probe is repeated after this long, and then at intervals that double.
constexpr Nanoseconds probe_timeout = 20 * millisecond;
constexpr int most_probes = 10;

/// A provider may refuse every frame while it connects, which on a dead rail is for good. There is one attempt in each
/// check, and those are some milliseconds apart.
constexpr int most_attempts = 2000;

} // namespace

Rails::Rails(const std::vector<Ends>& ends) {
    assert(!ends.empty() && ends.size() <= most_rails);
    rails_.reserve(ends.size());
    for (const Ends& each : ends)
        rails_.push_back({each});
}

RailSet Rails::choose(const RailNews& news) {
    wants_stripes_ = true;
    RailSet chosen = 1;
    for (std::size_t rail = 1; rail < rails_.size() && std::cmp_less(chosen.count(), tunables.ofi_rails); ++rail)
        chosen[rail] = news.confirmed[rail];
    return chosen;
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
        const bool is_wanted = wants_stripes_ && tunables.ofi_rails > 1 && !news.confirmed[index];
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
    FrameBuffer& buffer = endpoint(rail).free_buffer();
    buffer.connection = nullptr;
    new (buffer.bytes.data()) Frame(frame);
    return endpoint(rail).send(buffer, sizeof frame, address(rail)) == 0;
}

} // namespace cohort::ofi
