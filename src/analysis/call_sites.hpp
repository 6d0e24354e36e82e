/// Finds the place in the program from which an MPI function was called, through any binding or wrapper.
///
/// Unwinding the stack takes a microsecond. So it is done once for each chain of return addresses, and tells where in
/// the stack each of those lies. Later calls just read them there, up to the first that is outside MPI.
#pragma once

#include "control/symbols.hpp"

#include <cstddef>
#include <cstdint>
#include <string>

namespace cohort::analysis {

/// One function, called from one place. It stays for good.
struct Site {
    const char* function;
    std::string module{};      ///< The path of the program or library. Empty if the stack cannot be unwound so far.
    std::uint64_t address = 0; ///< The return address, as that file numbers them.
    std::uintptr_t loaded_address = 0; ///< The same in this process.
    int index_in_profile = -1;
};

/// The one reader of this process's debug information. Throws if there can be none.
Symbols& own_symbols();

/// The top of the innermost frame on this thread's stack that has called from `site`, or null. It unwinds the stack.
const std::byte* frame_top_at(const Site& site);

/// The sites of one function. Valid when zero-filled, so that a static one costs start-up nothing.
class CallSites {
public:
    /// `anchor` is the frame address of the one function that calls this for these sites.
    Site& identify(const char* function, const void* anchor);

private:
    struct Frame;

    Site& unwind(const char* function, const std::byte* anchor);

    Frame* innermost_ = nullptr;
};

} // namespace cohort::analysis
