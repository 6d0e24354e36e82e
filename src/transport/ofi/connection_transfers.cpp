/// The puts of a Connection. The receiver chooses the rails' shares and the first tag, and the key tells the sender
/// both.
#include "base/random.hpp"
#include "registry/counters.hpp"
#include "registry/tunables.hpp"
#include "transport/ofi/connection.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace cohort::ofi {
namespace {

/// A key has the shares in its low bits, and the first tag above them.
constexpr int tag_shift = share_bits * most_rails;

Shares shares_in(RemoteKey key) {
    Shares shares{};
    for (std::size_t rail = 0; rail < most_rails; ++rail)
        shares[rail] = key >> rail * share_bits & ((1 << share_bits) - 1);
    return shares;
}

std::size_t total_of(const Shares& shares) {
    return std::reduce(shares.begin(), shares.end(), std::size_t{0});
}

} // namespace

/// The provider may keep the high bits of a tag for itself. Starting in the lower half leaves room to count.
std::uint64_t Connection::first_tag(const Endpoint& endpoint) {
    const std::uint64_t format = endpoint.offer().info->ep_attr->mem_tag_format;
    return random_bits() >> 1 >> std::max<int>(format == 0 ? 0 : std::countl_zero(format), tag_shift);
}

RemoteKey Connection::new_key(Count segments, const Shares& shares) {
    RemoteKey key = std::exchange(shared_.next_tag, shared_.next_tag + segments) << tag_shift;
    for (std::size_t rail = 0; rail < most_rails; ++rail)
        key |= RemoteKey{shares[rail]} << rail * share_bits;
    return key;
}

Connection::Stripes Connection::cut_into_stripes(Transfer& transfer, RemoteKey key, bool inbound) {
    const Shares shares = shares_in(key);
    Stripes stripes;
    std::span rest(transfer.buffer.data(), transfer.bytes);
    for (std::size_t rail = 0, index = 0, left = total_of(shares); left > 0; left -= shares[rail++]) {
        if (shares[rail] == 0)
            continue;
        const std::size_t bytes = shares[rail] == left ? rest.size() : rest.size() / left * shares[rail];
        stripes[index] = std::make_unique<Stripe>(transfer, rest.first(bytes), rail, key >> tag_shift, inbound);
        stripes[index++]->connection = this;
        rest = rest.subspan(bytes);
    }
    return stripes;
}

RemoteKey Connection::register_target(Transfer& target, bool source_is_contiguous) {
    if (target.bytes <= least_packet_limit || !source_is_contiguous || !target.buffer.is_contiguous() ||
        !endpoint_.has_safe_tagged_messages())
        return no_key;
    const Shares shares = target.bytes > tunables.ofi_stripe_bytes ? rails_.choose(inbound_.rails) : first_rail_alone;
    const RemoteKey key = new_key((target.bytes - 1) / segment_limit_ + 1, shares);
    Stripes stripes = cut_into_stripes(target, key, /*inbound=*/true);
    const auto is_unusable = [&](const auto& stripe) { return stripe && register_segment(*stripe) != 0; };
    if (std::ranges::any_of(stripes, is_unusable) || post(*stripes.front()) != 0)
        return no_key; // The provider is full, or cannot register the buffer. Packets need neither.
    if (stripes[1]) {
        ++counters.striped_receives;
        for (const Nanoseconds time = now(); const std::unique_ptr<Stripe>& stripe : stripes)
            if (stripe)
                stripe->timed_from = time;
    }
    start(std::move(stripes));
    return key;
}

void Connection::put(Transfer& source, RemoteKey key) {
    if (!source.buffer.is_contiguous()) // The failure ends the transfer.
        return report_failure("it asked for a scattered message in one piece");
    ++sent_;
    start_transfer(source, key, /*inbound=*/false);
}

void Connection::start_transfer(Transfer& transfer, RemoteKey key, bool inbound) {
    const Shares shares = shares_in(key);
    if (total_of(shares) == 0 || std::cmp_less(transfer.bytes, total_of(shares)) ||
        std::any_of(shares.begin() + rails_.size(), shares.end(), std::identity()))
        return report_failure("it named rails that cannot carry the message");
    start(cut_into_stripes(transfer, key, inbound));
}

void Connection::start(Stripes stripes) {
    for (std::unique_ptr<Stripe>& owned : stripes) {
        if (!owned)
            break;
        Stripe& stripe = *owned.release();
        stripes_.push_back(stripe);
        ++stripe.transfer->stripes;
        ++rails_.endpoint(stripe.rail).transfers;
        if (!stripe.is_posted)
            post_or_defer(stripe);
    }
}

std::span<std::byte> Connection::next_segment(const Stripe& stripe) const {
    return stripe.rest.first(std::min<std::size_t>(stripe.rest.size(), segment_limit_));
}

/// The verbs provider's cache registers everything for writing, which read-only memory refuses.
long Connection::register_segment(Stripe& stripe) {
    Endpoint& endpoint = rails_.endpoint(stripe.rail);
    const std::span<std::byte> segment = next_segment(stripe);
    long result = 0;
    if (stripe.copy.empty()) {
        result = endpoint.register_memory(stripe, segment, stripe.is_inbound ? FI_RECV : FI_SEND);
        if (result != 0 && result != -FI_EAGAIN && result != -FI_ENOMEM && !stripe.is_inbound)
            stripe.copy.assign(segment.begin(), segment.end());
    }
    if (!stripe.copy.empty())
        result = endpoint.register_memory(stripe, stripe.copy, FI_SEND);
    stripe.is_registered = result == 0;
    return result;
}

long Connection::post(Stripe& stripe) {
    std::span<std::byte> segment = next_segment(stripe);
    stripe.is_posted = false;
    if (!stripe.is_inbound && !has_room_for(segment.size()))
        return -FI_EAGAIN;
    long result = stripe.is_registered ? 0 : register_segment(stripe);
    if (!stripe.copy.empty())
        segment = stripe.copy;
    Endpoint& endpoint = rails_.endpoint(stripe.rail);
    if (result == 0)
        result = stripe.is_inbound ? endpoint.receive_tagged(stripe, segment, stripe.tag)
                                   : endpoint.send_tagged(stripe, segment, rails_.address(stripe.rail), stripe.tag);
    stripe.is_posted = result == 0;
    if (stripe.is_posted && !stripe.is_inbound)
        count_send(segment.size());
    return result;
}

void Connection::post_or_defer(Stripe& stripe) {
    shared_.has_deferred_work |= !accepted(post(stripe));
}

void Connection::complete_segment(Stripe& stripe, std::size_t bytes) {
    const std::size_t expected = next_segment(stripe).size();
    if (stripe.is_inbound && bytes != expected)
        return report_failure(fmt::format("{} bytes of a message arrived in place of {}", bytes, expected));
    stripe.region.reset();
    stripe.is_registered = false;
    stripe.copy.clear();
    stripe.rest = stripe.rest.subspan(expected);
    ++stripe.tag;
    if (!stripe.rest.empty())
        return post_or_defer(stripe);
    const std::unique_ptr<Stripe> finished(&stripe);
    if (stripe.timed_from != 0)
        rails_.note_stripe(stripe.rail, stripe.bytes, now() - stripe.timed_from);
    Transfer* const transfer = retire(stripe);
    if (!transfer)
        return;
    if (stripe.is_inbound) {
        ++inbound_.count;
        shared_.has_deferred_work |= inbound_.ack_wanted_at.has_value();
    }
    transfer->complete();
}

/// If this was its last stripe, returns the transfer for the caller to end.
Transfer* Connection::retire(Stripe& stripe) {
    stripe.unlink();
    --rails_.endpoint(stripe.rail).transfers;
    Transfer* const transfer = std::exchange(stripe.transfer, nullptr);
    return --transfer->stripes == 0 ? transfer : nullptr;
}

/// The same without waiting for the provider.
Transfer* Connection::abandon(Stripe& stripe) {
    if (stripe.is_inbound && stripe.is_posted)
        rails_.endpoint(stripe.rail).cancel(stripe);
    Transfer* const transfer = retire(stripe);
    abandoned_.push_back(stripe);
    return transfer;
}

} // namespace cohort::ofi
