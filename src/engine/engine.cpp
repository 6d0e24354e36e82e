#include "engine/engine.hpp"

#include "progress/wait.hpp"
#include "registry/settings.hpp"

namespace cohort {

void Engine::start(const Protocol& protocol, FailureHandler& policy) {
    assert(!has_started_);
    tunables = settings().tunables;
    new (engine_storage.data()) Engine(Launcher::get(), protocol, policy);
    has_started_ = true;
    if (settings().fault_tolerance)
        engine().monitor.emplace(engine());
}

Engine::Engine(Launcher& joined, const Protocol& protocol, FailureHandler& policy)
    : launcher(joined), job(joined.job), self{job.rank}, processes(joined, protocol.fail_operations, policy),
      transports(joined, processes, protocol.deliver, protocol.is_well_formed) {
    wait_environment.doorbell = &transports.doorbell();
    set_foreign_neighbours(0);
    Alarm::set_uses_network(transports.uses_network());
    own_activity = &transports.activity();
    try {
        if (settings().async_progress && job.size > 1)
            progress_thread_.emplace();
        // The last step that can fail, since it cannot be undone: peers may connect from now on.
        launcher.publish_address(transports.address());
    } catch (...) {
        progress_thread_.reset();
        own_activity = &unshared_activity;
        wait_environment.doorbell = nullptr;
        throw;
    }
    transports.open_heap();
}

void Engine::open_to_other_jobs(bool on_other_hosts) {
    transports.open_to_other_jobs(on_other_hosts);
    transports.open_heap();
    Alarm::set_uses_network(transports.uses_network());
    if (settings().async_progress && !progress_thread_)
        progress_thread_.emplace();
    if (progress_thread_)
        progress_thread_->set_enabled(true);
    notify_threads(); // One that sleeps does not watch the network yet.
}

void Engine::set_foreign_neighbours(int count) {
    const int neighbours = job.local_size() + count;
    const bool are_too_many = count > 0 && settings().oversubscribed.value_or(neighbours > job.processors);
    wait_environment.local_ranks = neighbours;
    wait_environment.is_oversubscribed = job.oversubscribed || are_too_many;
    wait_environment.processors_per_rank = static_cast<double>(job.processors) / neighbours;
}

void Engine::flush(bool finalizing) {
    wait_until([&] { return !PendingWork::any() && transports.try_flush(finalizing); });
}

void Engine::set_finalized(bool finalized) {
    if (progress_thread_)
        progress_thread_->set_enabled(!finalized);
    transports.set_finalized(finalized);
    launcher.set_finalized(finalized);
}

} // namespace cohort
