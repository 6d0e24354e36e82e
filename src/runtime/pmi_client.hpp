/// A client of the PMI-1 wire protocol, which MPICH's and Intel's mpiexec and `srun --mpi=pmi2` serve on a socket that
/// they give each rank. A request and its reply are each a line of words such as "cmd=get key=name".
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cohort::pmi {

using Reply = std::map<std::string, std::string, std::less<>>;

Reply parse_reply(std::string_view line);

/// The number of each rank's host, from the value of the key PMI_process_mapping. Nothing if it cannot be read.
std::optional<std::vector<int>> parse_process_mapping(std::string_view text, int size);

/// Every call waits for its reply, and throws if there is none.
class Client {
public:
    explicit Client(int socket);

    Reply ask(std::string_view request, std::string_view expected_command);
    /// Sends a request that has no reply. Allocates nothing.
    void tell(std::string_view line) const;

    /// Any bytes, of any length. The other ranks can get them after a barrier.
    void put(std::string_view key, std::string_view bytes);
    std::string get(std::string_view key);
    /// A value of the launcher's own.
    std::optional<std::string> get_text(std::string_view key);
    void barrier() { ask("cmd=barrier_in", "barrier_out"); }

    const std::string& job_name() const { return job_name_; }

private:
    std::string read_line();

    const int socket_;
    std::string unread_;
    std::string job_name_;
    std::size_t bytes_per_value_ = 0;
};

} // namespace cohort::pmi
