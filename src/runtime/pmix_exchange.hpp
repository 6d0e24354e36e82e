/// The exchange of addresses through PMIx (the modex): each process publishes its own, and looks up another's on first
/// contact.
///
/// Nothing here waits for another process. PMIx answers on a thread of its own, which touches only the request made.
#pragma once

#include "runtime/launcher.hpp"

namespace cohort::pmix {

// As in Launcher. `wait_states` may be null.
void publish_address(std::string_view address);
std::unique_ptr<AddressLookup> look_up_address(const Launcher& launcher, const WaitStates* wait_states, int rank,
                                               ipc::Doorbell& doorbell);
std::unique_ptr<Fence> start_fence(const Job& job, const WaitStates* wait_states, ipc::Doorbell& doorbell);

} // namespace cohort::pmix
