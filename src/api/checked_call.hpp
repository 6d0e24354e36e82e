/// The API's side of the checks (analysis/analysis.hpp): it turns a call's C arguments and handles into what they take.
#pragma once

#include "analysis/call_sites.hpp"
#include "api/call_arguments.hpp"
#include "coll/team.hpp"

namespace cohort::api {

// In checked_collective.cpp.
void check_collective_call(const CallArguments& arguments, const analysis::Site& site, CallMode mode);
/// What this member contributes to a nonblocking collective, or the first block of that.
std::optional<Buffer> outgoing_of_collective(const CallArguments& arguments, const analysis::Site& site);

// In checked_handles.cpp.
void note_new_handle(Kind kind, std::uintptr_t handle, const analysis::Site& site);
/// For MPI_Finalize, with its communicator, and for MPI_Session_finalize. If no session will be left, ends the job over
/// any request that is active or message that is unreceived, and lists the handles that have not been freed.
void check_before_finalizing(Communicator* world);

} // namespace cohort::api
