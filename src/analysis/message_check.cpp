#include "analysis/message_check.hpp"

#include "analysis/current_call.hpp"
#include "engine/engine.hpp"
#include "p2p/context.hpp"
#include "registry/settings.hpp"

namespace cohort::analysis {
namespace {

std::string sender_of(const Header& header) {
    return engine().processes.describe(engine().processes.id_of(header.sender));
}

} // namespace

MessageCheck::MessageCheck(const BufferCheck& requests)
    : MessageObserver(Kind::check), requests_(requests),
      withholds_buffering_(engine().launcher.wait_states() && settings().deadlock_detection) {}

SendMode MessageCheck::before_send(const Envelope& envelope, const Buffer& message, SendMode mode) {
    const CurrentCall& call = current_call;
    if (!call.sends || is_internal(envelope.matching))
        return mode;
    const Buffer& given = call.outgoing && call.outgoing->bytes() == message.bytes() ? *call.outgoing : message;
    const Note note{CallPlace(*call.site), {*given.type, given.bytes()}, call.sends_in_ready_mode ? 1U : 0U};
    send_note(envelope.destination, envelope.matching, std::as_bytes(std::span(&note, 1)));
    // No deadlock between jobs is detected.
    const bool may_wait = withholds_buffering_ && !engine().processes.is_foreign(envelope.destination);
    return may_wait && mode != SendMode::buffered ? SendMode::synchronous : mode;
}

void MessageCheck::note_has_arrived(const Header& header, std::span<const std::byte> note) {
    if (note.size() == sizeof(Note))
        announced_[header.sender] = read_payload<Note>(note.data());
}

/// The message of a note may have been cancelled before it left, so the next may be one that has no note.
std::optional<MessageCheck::Note> MessageCheck::take_announced(const Header& header) {
    const auto entry = announced_.extract(header.sender);
    return entry && !is_internal(MatchingId{header.context}) ? std::optional(entry.mapped()) : std::nullopt;
}

void MessageCheck::message_is_unexpected(const Header& header) {
    unexpected_.erase(&header);
    const std::optional<Note> note = take_announced(header);
    if (!note)
        return;
    if (note->is_ready_mode != 0)
        report_misuse(fmt::format("{} has sent a message with tag {} in {}, but rank {} has posted no receive for it",
                                  sender_of(header), header.tag, note->place.describe(), engine().job.rank));
    unexpected_[&header] = *note;
}

void MessageCheck::message_has_matched(const Header& header, const Match& match) {
    std::optional<Note> note;
    if (!match.was_unexpected)
        note = take_announced(header);
    else if (const auto entry = unexpected_.extract(&header))
        note = entry.mapped();
    const Buffer& into = match.into;
    // A message that is too long is an error of its own, and is reported here only if its types are wrong too.
    if (!note || note->signature.bytes != match.bytes || into.bytes() == 0 ||
        note->signature.agrees_with({*into.type, match.bytes}))
        return;
    const Site* site = requests_.site_of(match.completion);
    if (!site && current_call.receives)
        site = current_call.site;
    report_misuse(fmt::format(
        "the types of a message with tag {} differ: {} sends {} in {}, but rank {} receives {} in {}", header.tag,
        sender_of(header), note->signature.describe(), note->place.describe(), engine().job.rank,
        TypeSignature(*into.type, into.bytes()).describe(), site ? describe(*site) : "another thread's call"));
}

void MessageCheck::expect_all_received() const {
    for (const Context* context : Context::all()) {
        if (!context)
            continue;
        for (const UnexpectedMessage& message : context->user.unexpected())
            if (const auto found = unexpected_.find(&message.header); found != unexpected_.end())
                report_misuse(fmt::format(
                    "rank {} finalizes without having received the {} that {} has sent it with tag {} in {}",
                    engine().job.rank, found->second.signature.describe(), sender_of(message.header),
                    message.header.tag, found->second.place.describe()));
    }
}

} // namespace cohort::analysis
