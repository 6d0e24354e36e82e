/// Turns the return addresses on a stack into functions, files and lines, for this process or for another.
///
/// It uses elfutils' libdw, which is loaded on first use so that no job starts more slowly for it.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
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

/// A variable in a function's frame on the stack.
struct LocalVariable {
    std::string name;
    std::int64_t offset; ///< From the top of the frame, which is DWARF's canonical frame address.
    std::uint64_t bytes;
};

bool is_entry_point(const Frame& frame);
/// The library and its bindings, a profiling tool's wrapper, or the C++ header.
bool is_part_of_mpi(const Frame& frame);

class Symbols {
public:
    /// Throws an Error if libdw cannot be loaded.
    Symbols();

    /// The innermost first. A function that has been inlined gets a frame of its own. Empty if the process has gone.
    std::vector<Frame> frames(pid_t process, std::span<void* const> return_addresses);

    // These take a return address as the file `module` numbers it, and need no process.

    /// As in "ring.c:12". Without debug information "exchange (ring+0x11d4)", and without the file "ring+0x11d4".
    std::string place_of(const std::string& module, std::uint64_t return_address);
    /// Reads only the symbol table, which is much quicker. Empty if that does not tell.
    std::string function_of(const std::string& module, std::uint64_t return_address);
    /// Those in scope at the call, of fixed size and place. None in optimized code, where calls are merged and
    /// variables lend their memory to others.
    std::vector<LocalVariable> locals_at(const std::string& module, std::uint64_t return_address);

private:
    struct File;

    File& open(const std::string& module);

    std::map<std::string, std::shared_ptr<File>> files_;
    /// By module and offset, since the ranks of a job mostly run the same code.
    std::map<std::pair<std::string, std::size_t>, std::vector<Frame>> known_;
};

} // namespace cohort
