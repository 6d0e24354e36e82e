/// Merges many streams into a few files by whole lines, on a thread of its own.
///
/// That thread blocks when a reader is slow, and the streams' writers then block too; no other thread ever does.
/// No byte is added to an untagged stream, or lost. An unfinished line, such as a prompt, shows at once, and the other
/// streams wait for its end, but only for a second, since its writer may be waiting for them.
#pragma once

#include "mpirun/system.hpp"

#include <array>
#include <atomic>
#include <list>
#include <mutex>
#include <string>
#include <vector>

namespace cohort::tools {

struct Stream;

/// A file that streams are merged into. Once the forwarder runs, only its thread accesses a Sink.
struct Sink {
    int descriptor;
    Stream* writer = nullptr; ///< The stream whose unfinished line the file ends in.
    Time last_progress = {};  ///< When a line last ended, or a long one grew by a block.
    /// Until this time, output is so heavy that waiting for a line's end would block a rank.
    Time congested_until = {};
    bool is_mid_line = false;
    bool is_broken = false;
};

/// One rank's standard output or error.
struct Stream {
    Descriptor source; ///< Nonblocking.
    Sink* sink;
    std::string tag;
    /// Whether to treat a read of whole 4 KiB blocks as a full stdio buffer, and hold its last line until that ends.
    bool holds_blocks;
    bool has_timestamps = false; ///< Whether the time of forwarding goes before each tag.
    Descriptor copy = {};        ///< A file that gets the same bytes, untagged.

    // Private to the forwarder.
    std::string pending = {};
    bool awaits_rest_of_line = false;
    /// Whether other streams may interrupt its unfinished line, which is a progress bar or has timed out.
    bool has_interruptible_line = false;
    bool ends_in_carriage_return = false;
    Time waiting_since = never; ///< When it began to wait for another stream's line to end.
    Time held_since = never;    ///< When its unfinished line was first held back from a congested sink.
};

class Forwarder {
public:
    /// Any thread may call this, until the deadline is set.
    void add(Stream stream);

    /// The thread's body. It returns once the deadline is set and every stream has closed, or else at that deadline,
    /// after forwarding what is still buffered.
    void run();

    Notifier wakeup;   ///< Notify it after setting the deadline.
    Notifier notifier; ///< Notified when `write_error` or `is_done` changes.

    std::atomic<Time> deadline = never;          ///< Publishes the streams that were added before.
    std::atomic<Time> idle_since = Clock::now(); ///< `never` during a write. Orders nothing else.
    std::atomic<int> write_error = 0;            ///< Orders nothing else.
    std::atomic<bool> is_done = false;           ///< Publishes the sinks to the main thread.

private:
    static constexpr std::size_t max_pending = 64 << 10;

    void take_added_streams();
    bool read_some(Stream& stream);
    void drain(Stream& stream);
    void forward(Time now);
    bool may_show_unfinished_line(Stream& stream, Time now);
    void send(Stream& stream, std::size_t size, Time now);
    void release(Sink& sink);
    void record_write_error(int error);
    void emit(Sink& sink, std::string_view bytes);

    std::mutex added_streams_lock_;
    std::vector<Stream> added_streams_;
    std::list<Stream> streams_; ///< Those that are live.
    std::array<char, max_pending> buffer_;
};

} // namespace cohort::tools
