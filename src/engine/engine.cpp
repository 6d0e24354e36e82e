#include "engine/engine.hpp"

#include "progress/wait.hpp"
#include "registry/settings.hpp"

namespace cohort {

void Engine::start(const Protocol& protocol, FailureHandler& policy) {
    assert(!has_started_);
    tunables = settings().tunables;
    new (engine_storage.data()) Engine(Launcher::get(), protocol, policy);
    has_started_ = true;
}

Engine::Engine(Launcher& joined, const Protocol& protocol, FailureHandler& policy)
    : launcher(joined), job(joined.job), self{job.rank}, processes(joined, protocol.fail_operations, policy),
      transports(joined, processes, protocol.deliver, protocol.is_well_formed) {
    // The last step that can fail, since it cannot be undone: peers may connect from now on.
    launcher.publish_address(transports.address());
    wait_environment = {&transports.doorbell(), job.local_size(), job.oversubscribed};
}

void Engine::flush(bool finalizing) {
    wait_until([&] { return !PendingWork::any() && transports.try_flush(finalizing); });
}

void Engine::set_finalized(bool finalized) {
    transports.set_finalized(finalized);
    launcher.set_finalized(finalized);
}

} // namespace cohort
