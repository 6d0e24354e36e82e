#include "api/raise.hpp"

#include "api/entry.hpp"
#include "api/error_codes.hpp"
#include "api/group.hpp"
#include "comm/communicator.hpp"
#include "runtime/abort.hpp"
#include "runtime/job.hpp"

#include <set>

namespace cohort::api {
namespace {

Error current_error() {
    try {
        throw;
    } catch (Error& error) {
        return std::move(error);
    } catch (const std::exception&) { // All that the standard library throws here is for lack of memory.
        return {MPI_ERR_NO_MEM, "out of memory"};
    }
}

/// Where an error goes that is tied to no object.
Ref<Object> default_subject() {
    Communicator* self = find(MPI_COMM_SELF);
    if (!self)
        return &initial_error_handler();
    // Before MPI 4 such errors went to MPI_COMM_WORLD, and programs rely on it.
    return self->error_handler.get() == &initial_error_handler() ? find(MPI_COMM_WORLD) : self;
}

int raise(const char* call, Error error, Subject subject) {
    Ref<Object> object = error.subject;
    if (!object && subject.kind != Kind::none)
        object = HandleTable::find(subject.kind, subject.handle);
    if (const auto* group = dynamic_cast<GroupObject*>(object.get()))
        object = group->session;
    if (!object || (object->handle == 0 && !dynamic_cast<Communicator*>(object.get())))
        object = default_subject();
    const auto* owner = dynamic_cast<ErrorHandlerOwner*>(object.get());
    const Ref<ErrorHandler> handler = owner ? owner->error_handler : static_cast<ErrorHandler*>(object.get());

    error.message = fmt::format("{}: {}", call, error.message);
    int code = code_for(error);
    if (handler->action == ErrorHandler::Action::call_function) {
        std::uintptr_t handle = owner ? owner->handle : 0;
        const Unlocked unlocked;
        handler->function(&handle, &code);
    } else if (handler->action != ErrorHandler::Action::return_code) {
        abort_job(error.error_class, string_of(code));
    }
    return code;
}

void say_once_that_it_is_missing(const char* call) {
    static auto& said = *new std::set<std::string_view>;
    if (said.insert(call).second)
        warn("{} is not implemented", call);
}

} // namespace

ErrorHandler& initial_error_handler() {
    define_predefined_handles();
    const std::string_view name = Job::if_joined() ? Job::get().initial_error_handler : std::string_view();
    return *find(name == "mpi_errors_return"  ? MPI_ERRORS_RETURN
                 : name == "mpi_errors_abort" ? MPI_ERRORS_ABORT
                                              : MPI_ERRORS_ARE_FATAL);
}

ErrorHandler& first_error_handler(ErrorHandler* chosen, ErrorHandler::Target target) {
    if (chosen && chosen->target != ErrorHandler::Target::any && chosen->target != target)
        fail(MPI_ERR_ERRHANDLER, "errhandler was created for another kind of object");
    return chosen ? *chosen : initial_error_handler();
}

int raise_current(const char* call, Subject subject) noexcept {
    return raise(call, current_error(), subject);
}

int refuse(const char* call, Subject subject) {
    return entry_at_any_time(call, subject, [&] {
        say_once_that_it_is_missing(call);
        fail(MPI_ERR_UNSUPPORTED_OPERATION, "Cohort does not implement this function");
    });
}

int refuse_tool_call(const char* call) {
    const Locked locked;
    say_once_that_it_is_missing(call);
    return MPI_T_ERR_NOT_SUPPORTED;
}

} // namespace cohort::api
