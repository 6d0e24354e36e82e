/// Checks the program's point-to-point messages. A note goes ahead of each, with its type signature and its call.
///
/// Where mpirun detects deadlocks, a standard send is made synchronous, as the standard allows. A program that relies
/// on buffering is then stuck, and the report of that says where.
#pragma once

#include "analysis/buffer_check.hpp"
#include "analysis/type_signature.hpp"
#include "p2p/tracing.hpp"

namespace cohort::analysis {

class MessageCheck final : public MessageObserver {
public:
    explicit MessageCheck(const BufferCheck& requests);

    /// Call this when all that was sent to this process has arrived, and no receive will follow.
    void expect_all_received() const;

    SendMode before_send(const Envelope& envelope, const Buffer& message, SendMode mode) override;
    void note_has_arrived(const Header& header, std::span<const std::byte> note) override;
    void message_is_unexpected(const Header& header) override;
    void message_has_matched(const Header& header, const Match& match) override;

private:
    struct Note {
        CallPlace place;
        TypeSignature signature;
        std::uint64_t is_ready_mode;
    };

    std::optional<Note> take_announced(const Header& header);

    const BufferCheck& requests_;
    const bool withholds_buffering_;
    std::unordered_map<GlobalId, Note> announced_; ///< Those whose messages are yet to come.
    /// By the message's header. One whose message has been discarded stays until its memory is reused.
    std::unordered_map<const Header*, Note> unexpected_;
};

} // namespace cohort::analysis
