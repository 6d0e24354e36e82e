#include "runtime/programs.hpp"

#include "base/text.hpp"
#include "control/pmix.hpp"
#include "runtime/job.hpp"

namespace cohort {
namespace {

pmix::Value told_of_program(const pmix_proc_t& job, int index, const char* key) {
    return pmix::get(job, key,
                     {pmix::flag(PMIX_OPTIONAL), pmix::flag(PMIX_APP_INFO), pmix::number(PMIX_APPNUM, index)});
}

/// PRRTE answers neither PMIX_APPLDR nor PMIX_QUERY_PSET_MEMBERSHIP rightly for a job of several programs, so the
/// members of a set are worked out from the programs' sizes.
std::vector<Program> read_programs(const Job& job) {
    std::vector<Program> programs;
    if (!job.has_launcher)
        return programs;
    const pmix_proc_t everybody = pmix::name_of(job.name, PMIX_RANK_WILDCARD);
    const int count = pmix::as_number(pmix::told(everybody, PMIX_JOB_NUM_APPS)).value_or(1);
    for (int index = 0, first = 0; index < count; ++index) {
        const int size = pmix::as_number(told_of_program(everybody, index, PMIX_APP_SIZE)).value_or(0);
        if (size <= 0 || size > job.size - first)
            return {};
        const std::string names = pmix::as_text(told_of_program(everybody, index, PMIX_PSET_NAME)).value_or("");
        programs.push_back({ProcessId{first}, size, split_at(names, ",")});
        first += size;
    }
    return programs;
}

} // namespace

const std::vector<Program>& launched_programs() {
    // Never destroyed: a program may open a session from an exit handler.
    static const auto& programs = *new std::vector<Program>(read_programs(Job::get()));
    return programs;
}

} // namespace cohort
