/// What the root of MPI_Comm_spawn and the mpirun that runs the children tell each other.
///
/// The root reaches that mpirun through its own job's (tools/mpirun/spawner.hpp), or else starts it. It sends a
/// request, and waits for the children at a port. If they will never come, the mpirun sends the reason. Otherwise the
/// root sends `connected`, and later `released`, when it has disconnected or finalized. If the stream ends before that,
/// the children are killed. The mpirun's last frame is their status.
#pragma once

#include "base/fields.hpp"

namespace cohort {

/// `mpirun --as-spawned LABEL` has the stream as its standard input.
inline constexpr std::string_view spawned_option = "--as-spawned";

namespace spawn_frames {
inline constexpr std::string_view connected = "connected";
inline constexpr std::string_view released = "released";
} // namespace spawn_frames

struct SpawnedProgram {
    bool names_hosts() const { return !hosts.empty() || !host_file.empty(); }

    Fields command;
    int ranks = 0;
    // The values of the info keys. Empty if they are not given.
    std::string directory;
    std::string path;
    std::string hosts;
    std::string host_file;
    Fields environment; ///< As NAME=VALUE.
};

struct SpawnRequest {
    static constexpr std::size_t most_bytes = 64 << 20;

    /// Throws if it is malformed.
    static SpawnRequest parse(std::string_view text);
    std::string text() const;

    // The root's.
    std::string host;
    std::string directory;
    Fields environment; ///< Of several with one name, the last counts.

    std::vector<SpawnedProgram> programs;
};

} // namespace cohort
