/// The TCP protocol between mpirun and its agents on the job's hosts.
///
/// An agent opens a control connection, one for each of its rank's output streams and, for rank 0, one for the input.
/// Each starts with a Greeting and a Hello. After that only the control connection carries messages: the others carry
/// plain bytes, so that TCP's flow control makes a writer wait for its reader.
#pragma once

#include "base/descriptor.hpp"
#include "base/ip_address.hpp"
#include "common/environment.hpp"
#include "control/mpirun_keys.hpp"

#include <cstdint>
#include <optional>

#include <sys/ioctl.h>

namespace cohort::tools {

struct Message {
    enum class Kind : std::uint32_t {
        // From mpirun.
        Greeting,   ///< text: Contact::greeting.
        Start,      ///< text: the AgentSettings.
        Signal,     ///< Forward signal `number` to the rank.
        Interrupt,  ///< Ask the rank and its orphans to end, with signal `number`.
        Describe,   ///< Requests a Description.
        TakeSample, ///< Requests a Sample.
        Release,    ///< Every rank has exited: flush the remaining output, and exit.
        Kill,       ///< Kill the rank and its descendants, then do as for Release.
        // From an agent.
        Hello,       ///< number: the rank. text: "PASSWORD CHANNEL HOST".
        Event,       ///< number: the RankEvent's. text: its kind in one byte, then its message.
        Exited,      ///< With the wait status, and a last sample.
        Sample,      ///< text: the rank's wait state (wait_state_mirror.hpp).
        Description, ///< text: the rank's lines of a hang report.
    };

    Kind kind;
    int number = 0;
    std::string text = {};
};

/// Identifies the control connection in a Hello. The other channels are STDIN_FILENO, STDOUT_FILENO and STDERR_FILENO.
inline constexpr int control_channel = 3;

class Connection {
public:
    /// `socket` must not block.
    explicit Connection(Descriptor socket) : socket_(std::move(socket)) {}

    /// Reports no error: a later `receive` finds the connection closed. SIGPIPE must be blocked.
    void send(const Message& message) const;
    /// The next message, if all of it has come. Reads no byte beyond it.
    std::optional<Message> receive();

    bool has_ended() const { return has_ended_; }
    /// Whether the connection ended with an error, such as a firewall's reset.
    bool is_broken() const { return is_broken_; }
    int descriptor() const { return socket_.get(); }
    Descriptor release() { return std::move(socket_); }

private:
    bool fill(std::size_t size);

    Descriptor socket_;
    std::string received_;
    bool has_ended_ = false;
    bool is_broken_ = false;
};

/// The error message for a control connection that has closed too early, printed by whichever end detects it.
std::string lost_connection(int rank, std::string_view host);

/// A nonblocking TCP socket with TCP_NODELAY, and small buffers so that a slow reader soon blocks the writer.
Descriptor stream_socket(int family);

/// How to reach mpirun. It travels in the environment, which other users cannot read.
struct Contact {
    static constexpr const char* variable = mpirun_keys::contact_variable;

    static Contact parse(std::string_view text);
    std::string text() const;

    std::uint16_t port = 0;
    std::string greeting; ///< Authenticates mpirun: another server may have that port at one of the addresses.
    std::string password; ///< Authenticates an agent.
    std::string host;
    std::vector<IpAddress> addresses;
};

/// What an agent must know to start its rank, besides the command.
struct AgentSettings {
    static AgentSettings parse(std::string_view text);
    std::string text() const;

    std::string output_directory; ///< To be created.
    std::string output_pattern;   ///< Only for a file that the agent opens itself.
    std::string error_pattern;
    std::optional<winsize> terminal;
    std::optional<int> open_files; ///< The rank's soft limit.
    /// The values of --map-by and --bind-to, for a binding that the launcher cannot do.
    std::string map_by;
    std::string bind_to;
    bool report_bindings = false;
    Environment environment; ///< Variables that the launcher would not forward.
};

/// If an agent cannot start or cannot reach mpirun, its rank runs directly under the launcher. The warning on standard
/// error has this text between "cohort: rank N" and the reason, and mpirun looks for it.
inline constexpr std::string_view runs_without_agent = " runs without mpirun's agent, since ";

} // namespace cohort::tools
