#include "api/lifetime.hpp"

#include "analysis/analysis.hpp"
#include "api/group.hpp"
#include "api/handles.hpp"
#include "api/observed_call.hpp"
#include "base/error.hpp"
#include "datatype/datatype.hpp"
#include "datatype/op.hpp"
#include "objects/error_handler.hpp"
#include "objects/info.hpp"
#include "p2p/request.hpp"
#include "tool/events.hpp"

#include <algorithm>

namespace cohort::api {

void Lifetime::count_opened_session() {
    ++open_sessions;
    ever_opened = true;
    analysis::note_sessions(/*any_is_open=*/true);
    for (const Datatype* type : predefined_types())
        plain_sizes.at(type->handle - bits(MPI_DATATYPE_NULL)) = std::max<Count>(type->plain_size(), 0);
}

void Lifetime::count_closed_session() {
    if (--open_sessions == 0)
        plain_sizes = {};
    calls_need_preparing = true;
    analysis::note_sessions(open_sessions > 0);
}

bool Lifetime::prepare_or_divert_call() {
    const bool is_observed = analysis::is_active();
    if (is_observed && !ObservedCall::is_entering_again() && open_sessions > 0)
        return true;
    tool::deliver_events();
    calls_need_preparing = is_observed || open_sessions == 0 || tool::may_have_events();
    if (open_sessions == 0)
        reject_uninitialized();
    return false;
}

void define_predefined_handles() {
    static bool defined = false;
    if (defined)
        return;
    define(MPI_ERRORS_ARE_FATAL, *make<ErrorHandler>(ErrorHandler::Action::end_job));
    define(MPI_ERRORS_ABORT, *make<ErrorHandler>(ErrorHandler::Action::abort));
    define(MPI_ERRORS_RETURN, *make<ErrorHandler>(ErrorHandler::Action::return_code));
    define(MPI_GROUP_EMPTY, *make<GroupObject>(Group(), nullptr));
    define(MPI_INFO_ENV, *make<Info>());
    define(from_bits<MPI_Request>(HandleTable::finished_request), *make<Request>(nullptr));
    for (Datatype* type : predefined_types())
        define(handle_of<MPI_Datatype>(*type), *type);
    for (Datatype* type : bound_markers())
        define(handle_of<MPI_Datatype>(*type), *type);
    for (Op* op : predefined_ops())
        define(handle_of<MPI_Op>(*op), *op);
    defined = true;
}

void reject_uninitialized() {
    if (Lifetime::world_finalized)
        fail(MPI_ERR_OTHER, "called after MPI_Finalize");
    if (Lifetime::ever_opened)
        fail(MPI_ERR_OTHER, "called after the last MPI_Session_finalize");
    fail(MPI_ERR_OTHER, "called before MPI_Init or MPI_Session_init");
}

} // namespace cohort::api
