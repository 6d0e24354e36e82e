#include "analysis/misuse.hpp"

#include "runtime/abort.hpp"

namespace cohort::analysis {

std::string CallPlace::describe() const try {
    return fmt::format("{} at {}", function.view(), own_symbols().place_of(std::string(module.view()), address));
} catch (const Error&) {
    return fmt::format("{} at {}+{:#x}", function.view(), module.view(), address);
}

void report_misuse(std::string_view message) {
    constexpr int status = 122; // Beside those of a deadlock and of a time limit.
    abort_job(status, fmt::format("check: {}", message));
}

} // namespace cohort::analysis
