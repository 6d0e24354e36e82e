/// The TCP protocol between mpirun and its agents on the job's hosts.
///
/// An agent opens a control connection, one for each of its rank's output streams and perhaps one for the input.
/// Each starts with the handshake of ipc/contact.hpp. After that only the control connection carries messages: the
/// others carry plain bytes, so that TCP's flow control makes a writer wait for its reader.
#pragma once

#include "common/environment.hpp"
#include "ipc/listener.hpp"
#include "mpirun/rank_environment.hpp"

#include <cstdint>
#include <optional>

#include <sys/ioctl.h>

namespace cohort::tools {

struct Message {
    enum class Kind : std::uint32_t {
        // From mpirun.
        Start,      ///< text: the AgentSettings.
        Signal,     ///< Forward signal `number` to the rank.
        Interrupt,  ///< Ask the rank and its orphans to end, with signal `number`.
        Describe,   ///< Requests a Description.
        TakeSample, ///< Requests a Sample.
        Release,    ///< Every rank has exited: flush the remaining output, and exit.
        Kill,       ///< Kill the rank and its descendants, then do as for Release.
        KillRank,   ///< Kill the rank and its descendants, and report its exit as usual.
        Notices,    ///< text: EndNotices for the rank's failure log.

        // From an agent.
        Event,       ///< number: the RankEvent's. text: its kind in one byte, then its message.
        Exited,      ///< With the wait status, and a last sample.
        Sample,      ///< text: the rank's wait state (agent_reports.hpp).
        Description, ///< text: the rank's lines of a hang report.
        Profile,     ///< text: the next piece of the snapshot of the rank's profile.
    };

    Kind kind;
    int number = 0;
    std::string text = {};
};

/// Identifies the control connection in a hello. The other channels are STDIN_FILENO, STDOUT_FILENO and STDERR_FILENO.
inline constexpr int control_channel = 3;

/// A stream whose frames are messages.
class Connection : public ipc::Stream {
public:
    explicit Connection(Stream stream) : Stream(std::move(stream)) {}

    void send(const Message& message) const;
    /// As many messages as a text of any length needs.
    void send_in_pieces(Message::Kind kind, std::string_view text) const;
    std::optional<Message> receive();
};

/// A connection for each channel that the rank needs. Empty if any fails; mpirun has then received no hello.
std::map<int, Connection> connect_to_mpirun(const ipc::Contact& contact, int rank, bool reads_input);

/// An authenticated connection from an agent.
struct AgentConnection {
    int rank;
    int channel;
    std::string host;
    Connection connection;
};

/// If descriptors run out, further agents are refused, and their ranks run without one.
std::vector<AgentConnection> accept_agents(ipc::Listener& listener);

/// The error message for a control connection that has closed too early, printed by whichever end detects it.
std::string lost_connection(int rank, std::string_view host);

/// In a job that tolerates faults, each end of a control connection gives the other up once that has been silent for
/// `timeout`. The agent does so first, so the rank is dead by the time that mpirun says so, and cannot come back.
enum class ConnectionEnd { Agent, Mpirun };
void watch_for_lost_host(const Connection& connection, Nanoseconds timeout, ConnectionEnd own);

/// What an agent must know to start its rank, besides the command.
struct AgentSettings {
    static AgentSettings parse(std::string_view text);
    std::string text() const;

    std::string output_directory; ///< To be created.
    std::string output_pattern;   ///< Only for a file that the agent opens itself.
    std::string error_pattern;
    std::optional<winsize> terminal;
    std::optional<int> open_files; ///< The rank's soft limit.
    bool merges_errors = false;
    bool copies_files = false;
    Position position;   ///< What mpirun knows of it.
    std::string binding; ///< A `binding_text`, if the agent binds its rank in place of the launcher.
    bool report_map = false;
    bool report_bindings = false;
    std::string path; ///< The program's, as `umask` is.
    std::optional<int> umask;
    std::optional<int> traced_events;  ///< The job's. Missing if it is not profiled.
    std::optional<int> host_timeout;   ///< In seconds. Missing unless the job tolerates faults.
    bool outlasts_launcher = false;    ///< Whether the agent leaves the launcher's process group, which that kills.
    std::vector<std::string> withheld; ///< Variables that the rank must not inherit.
    Environment environment;           ///< Variables that the launcher would not forward.
};

/// If an agent cannot start or cannot reach mpirun, its rank runs directly under the launcher. The warning on standard
/// error has this text between "cohort: rank N" and the reason, and mpirun looks for it.
inline constexpr std::string_view runs_without_agent = " runs without mpirun's agent, since ";

} // namespace cohort::tools
