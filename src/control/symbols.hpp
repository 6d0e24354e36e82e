/// Turns the return addresses on a stack into functions, files and lines, for this process or for another.
///
/// It uses elfutils' libdw, which is loaded on first use so that no job starts more slowly for it.
#pragma once

#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <sys/types.h>

namespace cohort {

struct Frame {
    std::string module;   ///< The path of the program or library.
    std::string function; ///< Empty where the symbols have been stripped.
    std::string location; ///< "FILE:LINE", or empty where there is no debug information.
};

class Symbols {
public:
    /// Throws an Error if libdw cannot be loaded.
    Symbols();

    /// The innermost first. A function that has been inlined gets a frame of its own. Empty if the process has gone.
    std::vector<Frame> frames(pid_t process, std::span<void* const> return_addresses);

private:
    /// By module and offset, since the ranks of a job mostly run the same code.
    std::map<std::pair<std::string, std::size_t>, std::vector<Frame>> known_;
};

} // namespace cohort
