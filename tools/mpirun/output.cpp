#include "mpirun/output.hpp"

#include "base/quotes.hpp"
#include "base/resources.hpp"
#include "base/text.hpp"
#include "base/write_all.hpp"

#include <array>
#include <atomic>
#include <thread>

#include <fcntl.h>
#include <pty.h>
#include <sys/stat.h>

namespace cohort::tools {
namespace {

using namespace std::chrono_literals;

constexpr auto patience = 1s;
constexpr std::size_t stdio_block = 4096;
constexpr std::size_t most_pending = 64 << 10;

struct Stream;

/// mpirun's own standard output or error.
struct Sink {
    int descriptor;
    Stream* writer = nullptr; ///< Whose unfinished line the others wait for.
    Time last_progress = {};  ///< When a line last ended, or a long one grew by a block.
    bool is_mid_line = false;
    bool is_broken = false;
};

/// One rank's standard output or error.
struct Stream {
    Descriptor source;
    Sink* sink;
    std::string tag;
    std::string pending = {};
    bool awaits_rest_of_line = false;
    Time waiting_since = never;

    std::size_t whole_lines() const { return pending.rfind('\n') + 1; }
    Time end_of_patience() const {
        return waiting_since == never ? never : std::max(waiting_since, sink->last_progress) + patience;
    }
};

bool is_same_file(int one, int other) {
    struct stat first{};
    struct stat second{};
    return fstat(one, &first) == 0 && fstat(other, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

struct Channel {
    Descriptor reader;
    Descriptor writer;
};

/// Programs flush each line only to a terminal, so where the user is watching one, they get one too.
Channel open_channel(bool as_terminal) {
    std::array<int, 2> ends{-1, -1};
    winsize size{};
    if (as_terminal && ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 &&
        openpty(&ends[0], &ends[1], nullptr, nullptr, &size) == 0) {
        termios modes{};
        tcgetattr(ends[1], &modes);
        cfmakeraw(&modes);
        tcsetattr(ends[1], TCSANOW, &modes);
    } else if (pipe(ends.data()) != 0) {
        fail_system("open a pipe for a rank's output");
    }
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    for (const int end : ends)
        fcntl(end, F_SETFD, FD_CLOEXEC);
    return {Descriptor(ends[0]), Descriptor(ends[1])};
}

} // namespace

class Forwarder {
public:
    explicit Forwarder(bool has_one_rank) : has_one_rank_(has_one_rank) {}

    /// When both go to one place, as after 2>&1, their lines must not cut into each other either.
    Sink& sink(int channel) { return sinks_[channel == STDERR_FILENO && !sinks_are_one_ ? 1 : 0]; }

    void run() {
        std::vector<pollfd> watched;
        for (Time wake = never; std::ranges::any_of(streams, is_live);) {
            watched.clear();
            for (const Stream& stream : streams)
                watched.push_back({stream.pending.size() < most_pending ? stream.source.get() : -1, POLLIN, 0});
            watched.push_back({orders.descriptor(), POLLIN, 0});
            wait_for(watched, wake);
            if (watched.back().revents != 0)
                orders.silence();

            const Time now = Clock::now();
            const Time end = deadline;
            for (std::size_t index = 0; index < streams.size(); ++index)
                if (now >= end)
                    read_what_is_left(streams[index]);
                else if (watched[index].revents != 0)
                    read_some(streams[index]);
            forward(now);

            wake = now >= end ? never : end;
            for (const Stream& stream : streams)
                wake = std::min(wake, stream.end_of_patience());
        }
        is_done = true;
        news.ring();
    }

    std::vector<Stream> streams;
    Doorbell orders;
    Doorbell news;
    std::atomic<Time> deadline = never; ///< Orders nothing else.
    std::atomic<int> write_error = 0;   ///< Orders nothing else.
    std::atomic<bool> is_done = false;  ///< Hands the sinks back to the main thread.

private:
    static bool is_live(const Stream& stream) { return stream.source || !stream.pending.empty(); }

    /// Returns whether there was anything.
    bool read_some(Stream& stream) {
        const ssize_t size = read(stream.source.get(), buffer_.data(), buffer_.size());
        if (size > 0) {
            const std::string_view bytes(buffer_.data(), size);
            stream.pending += bytes;
            // Text in whole blocks is a stdio buffer that overflowed in mid-line, not a prompt that was flushed.
            stream.awaits_rest_of_line =
                !has_one_rank_ && size % stdio_block == 0 && bytes.find('\0') == std::string_view::npos;
        } else if (size == 0 || errno != EAGAIN) { // A terminal ends with EIO.
            stream.source = {};
        }
        return size > 0;
    }

    /// Some child of a rank still has the pipe, and may write for ever. Take no more than a pipe can hold.
    void read_what_is_left(Stream& stream) {
        constexpr std::size_t largest_pipe = 1 << 20;
        while (stream.source && stream.pending.size() < most_pending + largest_pipe && read_some(stream)) {
        }
        stream.source = {};
    }

    /// Open lines are finished first and new ones opened last, so that a busy rank cannot keep the others waiting.
    void forward(Time now) {
        for (Sink& sink : sinks_)
            if (Stream* writer = sink.writer) {
                send(*writer, writer->source ? writer->whole_lines() : writer->pending.size(), now);
                if (!writer->source)
                    release(sink);
            }
        for (Stream& stream : streams)
            send(stream, stream.whole_lines(), now);
        for (Stream& stream : streams)
            if (!stream.source || !stream.awaits_rest_of_line || stream.pending.size() >= most_pending)
                send(stream, stream.pending.size(), now);
    }

    void send(Stream& stream, std::size_t size, Time now) {
        Sink& sink = *stream.sink;
        if (size == 0)
            return;
        if (sink.writer && sink.writer != &stream) {
            stream.waiting_since = std::min(stream.waiting_since, now);
            if (now < stream.end_of_patience())
                return;
            release(sink);
        }
        stream.waiting_since = never;

        const std::string_view bytes = std::string_view(stream.pending).substr(0, size);
        if (stream.tag.empty())
            emit(sink, bytes);
        else
            emit(sink, (sink.writer ? "" : stream.tag) +
                           replace_all(bytes.substr(0, size - 1), "\n", "\n" + stream.tag) + bytes.back());
        if (!sink.is_mid_line || size >= stdio_block)
            sink.last_progress = Clock::now();
        sink.writer = sink.is_mid_line ? &stream : nullptr;
        stream.pending.erase(0, size);
        if (!stream.source)
            release(sink);
    }

    /// Gives up on the open line. A tag belongs at the start of a line, so tagged output gets a line break.
    void release(Sink& sink) {
        if (sink.writer && !sink.writer->tag.empty())
            emit(sink, "\n");
        sink.writer = nullptr;
    }

    void emit(Sink& sink, std::string_view bytes) {
        sink.is_mid_line = !bytes.ends_with('\n');
        if (const int error = sink.is_broken ? 0 : write_all(sink.descriptor, bytes); error != 0) {
            sink.is_broken = true;
            if (write_error == 0)
                write_error = error;
            news.ring();
        }
    }

    std::array<Sink, 2> sinks_{Sink{STDOUT_FILENO}, Sink{STDERR_FILENO}};
    bool sinks_are_one_ = is_same_file(STDOUT_FILENO, STDERR_FILENO);
    bool has_one_rank_;
    std::array<char, most_pending> buffer_;
};

std::string expand_pattern(std::string_view pattern, std::string_view rank, std::string_view percent) {
    std::string name;
    while (!pattern.empty()) {
        const bool is_code = pattern.starts_with("%r") || pattern.starts_with("%%");
        if (is_code)
            name += pattern[1] == 'r' ? rank : percent;
        else
            name += pattern.front();
        pattern.remove_prefix(is_code ? 2 : 1);
    }
    return name;
}

Output::Output(const Job& job) : job_(job), forwarder_(std::make_shared<Forwarder>(job.size() == 1)) {}

Descriptor Output::connect(int rank, int channel) {
    const bool is_error = channel == STDERR_FILENO;
    if (const std::string& pattern = is_error ? job_.error_pattern : job_.output_pattern; !pattern.empty()) {
        const std::string name = expand_pattern(pattern, std::to_string(rank), "%");
        const int flags = O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | (files_.insert(name).second ? O_TRUNC : 0);
        const std::string action = "write to " + in_quotes(name);
        return opened(open(name.c_str(), flags, 0666), action);
    }

    std::string tag;
    if (job_.tagging == Tagging::Rank)
        tag = fmt::format("[{}] ", rank);
    else if (job_.tagging == Tagging::RankAndStream)
        tag = fmt::format("[1,{}]<{}>: ", rank, is_error ? "stderr" : "stdout");
    Channel ends = open_channel(!is_error && isatty(STDOUT_FILENO));
    forwarder_->streams.push_back({std::move(ends.reader), &forwarder_->sink(channel), tag});
    return std::move(ends.writer);
}

void Output::start() try {
    std::thread([forwarder = forwarder_] { forwarder->run(); }).detach();
} catch (const std::system_error&) {
    fail_to_start("a thread for the job's output");
}

void Output::finish(Time deadline) {
    forwarder_->deadline = deadline;
    forwarder_->orders.ring();
}

const Doorbell& Output::news() const {
    return forwarder_->news;
}

bool Output::is_done() const {
    return forwarder_->is_done;
}

int Output::write_error() const {
    return forwarder_->write_error;
}

bool Output::left_error_line_open() const {
    return forwarder_->sink(STDERR_FILENO).is_mid_line;
}

} // namespace cohort::tools
