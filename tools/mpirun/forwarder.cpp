#include "mpirun/forwarder.hpp"

#include "base/text.hpp"
#include "base/write_all.hpp"

#include <ctime>

namespace cohort::tools {
namespace {

using namespace std::chrono_literals;

/// How long other streams wait for an unfinished line to end.
constexpr auto line_timeout = 1s;
constexpr std::size_t stdio_block = 4096;

bool is_live(const Stream& stream) {
    return stream.source || !stream.pending.empty();
}

std::size_t whole_lines(const Stream& stream) {
    return stream.pending.rfind('\n') + 1;
}

Time line_deadline(const Stream& stream) {
    if (stream.waiting_since != never)
        return std::max(stream.waiting_since, stream.sink->last_progress) + line_timeout;
    return stream.held_since == never ? never : stream.held_since + line_timeout;
}

bool is_tagged(const Stream& stream) {
    return stream.has_timestamps || !stream.tag.empty();
}

std::string timestamp() {
    timespec time{};
    clock_gettime(CLOCK_REALTIME, &time);
    std::tm local{};
    localtime_r(&time.tv_sec, &local);
    std::array<char, 32> text{};
    std::strftime(text.data(), text.size(), "%F %T", &local);
    return fmt::format("[{}.{:03}] ", text.data(), time.tv_nsec / 1'000'000);
}

/// Records whether the unfinished line is a progress bar, which is redrawn after a carriage return.
void record_sent(Stream& stream, std::string_view bytes) {
    const std::string_view unfinished_line = bytes.substr(bytes.rfind('\n') + 1);
    if (unfinished_line.size() < bytes.size()) {
        stream.has_interruptible_line = false;
        stream.ends_in_carriage_return = false;
    }
    // A carriage return at the very end may be the first half of CR LF.
    stream.has_interruptible_line |=
        !unfinished_line.empty() &&
        (stream.ends_in_carriage_return || unfinished_line.find('\r') < unfinished_line.size() - 1);
    stream.ends_in_carriage_return = unfinished_line.ends_with('\r');
    stream.held_since = never;
}

} // namespace

void Forwarder::add(Stream stream) {
    const std::lock_guard guard(added_streams_lock_);
    added_streams_.push_back(std::move(stream));
    wakeup.notify();
}

void Forwarder::take_added_streams() {
    const std::lock_guard guard(added_streams_lock_);
    std::ranges::move(added_streams_, std::back_inserter(streams_));
    added_streams_.clear();
}

void Forwarder::run() {
    std::vector<pollfd> watched;
    for (Time wake = never;;) {
        const Time end = deadline;
        take_added_streams();
        if (end != never && std::ranges::none_of(streams_, is_live))
            break;

        watched.clear();
        bool is_any_open = false;
        for (const Stream& stream : streams_) {
            watched.push_back({stream.pending.size() < max_pending ? stream.source.get() : -1, POLLIN, 0});
            is_any_open |= static_cast<bool>(stream.source);
        }
        watched.push_back({wakeup.descriptor(), POLLIN, 0});
        wait_for(watched, is_any_open ? std::min(wake, end) : wake);
        if (watched.back().revents != 0)
            wakeup.clear();

        const Time now = Clock::now();
        for (auto entry = watched.begin(); Stream & stream : streams_)
            if (now >= end)
                drain(stream);
            else if (entry++->revents != 0)
                read_some(stream);
        forward(now);
        streams_.remove_if([](const Stream& stream) { return !is_live(stream) && stream.sink->writer != &stream; });

        wake = never;
        for (const Stream& stream : streams_)
            wake = std::min(wake, line_deadline(stream));
    }
    is_done = true;
    notifier.notify();
}

/// Returns whether any bytes were read.
bool Forwarder::read_some(Stream& stream) {
    const ssize_t size = read(stream.source.get(), buffer_.data(), buffer_.size());
    if (size > 0) {
        const std::string_view bytes(buffer_.data(), size);
        stream.pending += bytes;
        if (const int error = stream.copy ? write_all(stream.copy.get(), bytes) : 0; error != 0) {
            stream.copy = {};
            record_write_error(error);
        }
        stream.awaits_rest_of_line =
            stream.holds_blocks && size % stdio_block == 0 && bytes.find('\0') == std::string_view::npos;
    } else if (size == 0 || errno != EAGAIN) { // A pseudo-terminal reports end of file as EIO.
        stream.source = {};
    }
    return size > 0;
}

/// Drains and closes a stream that a rank's child still holds. That may write for ever, so the amount is bounded.
void Forwarder::drain(Stream& stream) {
    constexpr std::size_t largest_pipe = 1 << 20;
    while (stream.source && stream.pending.size() < max_pending + largest_pipe && read_some(stream)) {
    }
    stream.source = {};
}

/// Completes unfinished lines first and starts new ones last, so that a busy rank cannot starve the others.
void Forwarder::forward(Time now) {
    for (Stream& stream : streams_)
        if (stream.sink->writer == &stream) {
            send(stream, stream.source ? whole_lines(stream) : stream.pending.size(), now);
            if (!stream.source)
                release(*stream.sink);
        }
    for (Stream& stream : streams_)
        send(stream, whole_lines(stream), now);
    for (const bool includes_all : {false, true}) // Streams that have been waiting go first.
        for (Stream& stream : streams_)
            if (!stream.pending.empty() && (includes_all || stream.waiting_since != never) &&
                may_show_unfinished_line(stream, now))
                send(stream, stream.pending.size(), now);
}

bool Forwarder::may_show_unfinished_line(Stream& stream, Time now) {
    if (!stream.source || stream.pending.size() >= max_pending)
        return true;
    if (whole_lines(stream) != 0) // Its complete lines are still waiting for another stream's line.
        return false;
    if (stream.awaits_rest_of_line) {
        stream.waiting_since = stream.held_since = never;
        return false;
    }
    if (stream.has_interruptible_line || stream.sink->writer == &stream || stream.waiting_since != never)
        return true;
    // A congested sink holds back the unfinished line, so that it does not block all the other streams.
    if (stream.held_since == never && now >= stream.sink->congested_until)
        return true;
    stream.held_since = std::min(stream.held_since, now);
    stream.has_interruptible_line = now >= stream.held_since + line_timeout;
    return stream.has_interruptible_line;
}

void Forwarder::send(Stream& stream, std::size_t size, Time now) {
    Sink& sink = *stream.sink;
    if (size == 0)
        return;
    if (sink.writer && sink.writer != &stream) {
        stream.waiting_since = std::min(stream.waiting_since, now);
        if (!sink.writer->has_interruptible_line && now < line_deadline(stream))
            return;
        sink.writer->has_interruptible_line = true;
        release(sink);
    }
    if ((stream.waiting_since != never && stream.pending.size() >= max_pending) ||
        (now < sink.congested_until && size >= stdio_block))
        sink.congested_until = now + line_timeout;
    stream.waiting_since = never;

    const std::string_view bytes = std::string_view(stream.pending).substr(0, size);
    if (const std::string tag = stream.has_timestamps ? timestamp() + stream.tag : stream.tag; tag.empty())
        emit(sink, bytes);
    else
        emit(sink, (sink.writer ? "" : tag) + replace_all(bytes.substr(0, size - 1), "\n", "\n" + tag) + bytes.back());
    if (!sink.is_mid_line || size >= stdio_block)
        sink.last_progress = Clock::now();
    sink.writer = sink.is_mid_line ? &stream : nullptr;
    record_sent(stream, bytes);
    stream.pending.erase(0, size);
    if (!stream.source)
        release(sink);
}

/// Stops waiting for the sink's unfinished line. Tagged output gets a line break, since a tag must start a line.
void Forwarder::release(Sink& sink) {
    if (sink.writer && is_tagged(*sink.writer))
        emit(sink, "\n");
    sink.writer = nullptr;
}

void Forwarder::emit(Sink& sink, std::string_view bytes) {
    sink.is_mid_line = !bytes.ends_with('\n');
    if (sink.is_broken)
        return;
    idle_since = never;
    const int error = write_all(sink.descriptor, bytes);
    idle_since = Clock::now();
    if (error != 0) {
        sink.is_broken = true;
        record_write_error(error);
    }
}

void Forwarder::record_write_error(int error) {
    if (write_error == 0)
        write_error = error;
    notifier.notify();
}

} // namespace cohort::tools
