#include "analysis/analysis.hpp"

#include "analysis/buffer_check.hpp"
#include "analysis/message_check.hpp"
#include "analysis/profile_delivery.hpp"
#include "analysis/profiler.hpp"
#include "control/mpirun_keys.hpp"
#include "registry/settings.hpp"

namespace cohort::analysis {
namespace {

bool sessions_are_open = false;
bool profile_is_wanted = true;

/// A program that a rank has started inherits the settings, but must not report in the job's place.
bool is_started_by_profiled_rank() {
    return engine().job.is_singleton && std::getenv(mpirun_keys::profile_variable);
}

void update_recording() {
    if (profiler)
        profiler->set_recording(sessions_are_open && profile_is_wanted);
}

} // namespace

void start() {
    if (settings().profiles() && !profiler && !is_started_by_profiled_rank())
        profiler = new Profiler;
    if (settings().check && !message_check) {
        buffer_check = new BufferCheck;
        message_check = new MessageCheck(*buffer_check);
    }
}

void note_world_started(Communicator& world) {
    if (profiler)
        compare_clocks(world, profiler->recorder.summary().clock_samples.front());
}

void note_world_finished(Communicator& world) {
    if (!profiler)
        return;
    profiler->set_recording(false);
    compare_clocks(world, profiler->recorder.summary().clock_samples.back());
    if (!std::getenv(mpirun_keys::spawner_variable)) // Every rank of an mpirun has that.
        report_without_mpirun(world, profiler->recorder.snapshot());
}

void note_sessions(bool any_is_open) {
    start();
    sessions_are_open = any_is_open;
    update_recording();
}

void set_profile_wanted(bool is_wanted) {
    profile_is_wanted = is_wanted;
    update_recording();
}

} // namespace cohort::analysis
