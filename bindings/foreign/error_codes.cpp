/// Error codes between the two ABIs.
///
/// Classes go by the table, and what the program adds keeps its distance from MPI_ERR_LASTCODE. The library's own codes
/// lie between those in MPICH's ABI, and stay as they are. Open MPI has none: its calls return classes.
#include "numbers.hpp"

#include <algorithm>
#include <atomic>

namespace cohort::foreign {
namespace {

/// By class. They order nothing.
std::array<std::atomic<int>, MPI_ERR_ABI + 1> latest_codes;

const Constant* find_class(int Constant::* side, int number) {
    const auto* found = std::ranges::find(error_classes, number, side);
    return found == error_classes.end() ? nullptr : found;
}

} // namespace

int standard_code(int code) {
    if (const Constant* known = find_class(&Constant::foreign, code))
        return known->standard;
    if (code >= err_lastcode)
        return static_cast<int>(std::min<std::intptr_t>(code - err_lastcode + MPI_ERR_LASTCODE, INT_MAX));
    return find_class(&Constant::standard, code) ? MPI_ERR_UNKNOWN : code; // A class that only the other MPI has.
}

int foreign_code(int code) {
    if (const Constant* known = find_class(&Constant::standard, code))
        return known->foreign;
    if (code >= MPI_ERR_LASTCODE)
        return static_cast<int>(std::min<std::intptr_t>(code - MPI_ERR_LASTCODE + err_lastcode, INT_MAX));
    constexpr int first_code_with_message = 2048;
    if (code < 0 || (code > MPI_ERR_ABI && code < MPI_T_ERR_CANNOT_INIT))
        return code; // The program's own number, which it has put into a status or returned from a callback.
    int error_class = MPI_ERR_OTHER;
    if (code >= first_code_with_message && core.Error_class(code, &error_class) == MPI_SUCCESS) {
        if (!returns_error_classes && error_class != MPI_ERR_IN_STATUS)
            return code;
        error_class = find_class(&Constant::standard, error_class) ? error_class : MPI_ERR_OTHER;
        latest_codes.at(error_class).store(code, std::memory_order_relaxed);
    }
    return find_class(&Constant::standard, error_class)->foreign;
}

int latest_code_of(int standard_class) {
    const bool is_class = standard_class > 0 && standard_class < std::ssize(latest_codes);
    const int latest = is_class ? latest_codes[standard_class].load(std::memory_order_relaxed) : 0;
    return latest != 0 ? latest : standard_class;
}

} // namespace cohort::foreign
