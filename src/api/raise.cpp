#include "api/raise.hpp"

#include "api/entry.hpp"
#include "api/error_codes.hpp"
#include "api/group.hpp"
#include "base/callback.hpp"
#include "base/never_destroyed.hpp"
#include "comm/communicator.hpp"
#include "comm/failures.hpp"
#include "io/file.hpp"
#include "registry/settings.hpp"
#include "rma/window.hpp"
#include "runtime/abort.hpp"
#include "runtime/launcher.hpp"

#include <fmt/format.h> // Clang cannot link to the format_to of a libfmt that GCC has built.

#include <array>

namespace cohort::api {
namespace {

Error current_error() {
    try {
        throw;
    } catch (Error& error) {
        return std::move(error);
    } catch (const std::exception&) {             // All that the standard library throws here is for lack of memory.
        return {MPI_ERR_NO_MEM, "out of memory"}; // Short enough for a string to hold without allocating.
    }
}

bool self_has_chosen_handler = false;

/// The object whose handler gets the errors that are tied to no object.
Ref<Object> default_error_object() try {
    if (!find(MPI_COMM_SELF))
        return &initial_error_handler();
    // Before MPI 4 such errors went to MPI_COMM_WORLD, and programs rely on it.
    return find(self_has_chosen_handler ? MPI_COMM_SELF : MPI_COMM_WORLD);
} catch (const std::bad_alloc&) { // There is no room even for the predefined error handlers.
    abort_job_over_exception();
}

/// The object whose handler gets `error`: a communicator, a window, a session or a file; or the handler itself, for a
/// call that is about to make one of those.
Ref<Object> error_object_for(const Error& error, ErrorObject raised_on) {
    Ref<Object> object = error.raised_on;
    if (!object && raised_on.kind != Kind::none)
        object = HandleTable::find(raised_on.kind, raised_on.handle);
    if (!object && raised_on.kind == Kind::communicator)
        object = HandleTable::find(Kind::unfinished_communicator, raised_on.handle);
    if (!object && raised_on.kind == Kind::file)
        object = &null_file();
    if (const auto* group = dynamic_cast<GroupObject*>(object.get()))
        object = group->session;
    // The world model's session has no handle, and so the program cannot give it a handler.
    if (!object || (object->handle == 0 && !dynamic_cast<Communicator*>(object.get())))
        return default_error_object();
    return object;
}

/// The processes that MPI_ERRORS_ABORT ends.
std::vector<ProcessName> affected_by(const Object& object) try {
    if (const auto* comm = dynamic_cast<const Communicator*>(&object))
        return processes_of(*comm);
    if (const auto* window = dynamic_cast<const Window*>(&object))
        return processes_of(*window->comm);
    if (const auto* file = dynamic_cast<const File*>(&object))
        return processes_of(*file->comm);
    return Launcher::if_joined() ? std::vector{Launcher::get().job.self()} : std::vector<ProcessName>();
} catch (const std::bad_alloc&) {
    return {};
}

/// An operation may outlive the program's handle of its object. A communicator then still works, and gets a temporary
/// handle. Anything else has been closed, and gets the null handle.
template <Handle H>
int call_user_handler(const ErrorHandler& handler, const ErrorHandlerOwner* owner, int code) {
    constexpr Kind kind = HandleTraits<H>::kind;
    auto* const function = reinterpret_cast<void (*)(H*, int*, ...)>(handler.function); // It may free its own handler.
    std::optional<BorrowedHandle> borrowed;
    try {
        if (owner && kind == Kind::communicator && !HandleTable::find(Kind::unfinished_communicator, owner->handle))
            borrowed.emplace(kind, *owner);
    } catch (const std::exception&) { // There is no room for a handle, and a C caller must see no exception of ours.
        owner = nullptr;
    }
    const bool is_live = owner && (kind == Kind::communicator || HandleTable::find(kind, owner->handle));
    H handle = from_bits<H>(is_live ? owner->handle : null_handle(kind));
    const Unlocked unlocked;
    function(&handle, &code);
    return code;
}

/// `object` has one, or is one.
const ErrorHandler& handler_of(const Object& object) {
    const auto* owner = dynamic_cast<const ErrorHandlerOwner*>(&object);
    return owner ? *owner->error_handler : static_cast<const ErrorHandler&>(object);
}

/// Invokes the handler of `object`, and returns the code as the handler has left it. `message` is for the user.
int handle(const Object& object, int code, std::string_view message) {
    const auto* owner = dynamic_cast<const ErrorHandlerOwner*>(&object);
    const ErrorHandler& handler = handler_of(object);
    const int status = is_error_code(code) ? class_of(code) : code;
    switch (handler.action) {
    case ErrorHandler::Action::end_job: ask_connected_jobs_to_abort(status, message); abort_job(status, message);
    case ErrorHandler::Action::abort: {
        const std::vector<ProcessName> processes = affected_by(object);
        ask_to_abort(processes, status, message);
        abort_job(status, message, processes);
    }
    case ErrorHandler::Action::return_code: break;
    case ErrorHandler::Action::call_function:
        switch (handler.target) {
        case ErrorHandler::Target::window: return call_user_handler<MPI_Win>(handler, owner, code);
        case ErrorHandler::Target::session: return call_user_handler<MPI_Session>(handler, owner, code);
        case ErrorHandler::Target::file: return call_user_handler<MPI_File>(handler, owner, code);
        default: return call_user_handler<MPI_Comm>(handler, owner, code);
        }
    }
    return code;
}

/// For a code that the library did not make, and whose string therefore says nothing of the call.
std::string with_meaning(std::string_view message, int code) {
    const std::string meaning = is_error_code(code) ? string_of(code) : "";
    return fmt::format("{}: {}", message, meaning.empty() ? fmt::format("error code {}", code) : meaning);
}

int raise(const char* call, Error error, ErrorObject raised_on) {
    std::array<char, 2 * MPI_MAX_ERROR_STRING> message{};
    int code = MPI_ERR_NO_MEM;
    try {
        error.message = fmt::format("{}: {}", call, error.message);
        code = code_for(error);
        (code > MPI_ERR_LASTCODE ? with_meaning(error.message, code) : string_of(code))
            .copy(message.data(), message.size() - 1);
    } catch (const std::bad_alloc&) {
        fmt::format_to(message.data(), "{}: out of memory (MPI_ERR_NO_MEM)", call);
    }
    const auto object = error_object_for(error, raised_on);
    const bool is_for_request =
        error.request_code != MPI_SUCCESS && handler_of(*object).action == ErrorHandler::Action::call_function;
    const int given = is_for_request ? error.request_code : code;
    const int changed = handle(*object, given, message.data());
    return changed != given && is_error_code(changed) ? changed : code;
}

void check_target(const ErrorHandler& handler, ErrorHandler::Target target) {
    static constexpr std::array nouns{"anything", "a communicator", "a window", "a session", "a file"};
    if (handler.target != ErrorHandler::Target::any && handler.target != target)
        fail(MPI_ERR_ERRHANDLER, "errhandler was created for {}, and not for {}",
             nouns[static_cast<std::size_t>(handler.target)], nouns[static_cast<std::size_t>(target)]);
}

std::string_view name_of_initial_handler() {
    try {
        return Launcher::if_joined() ? Launcher::get().job.initial_error_handler : settings().initial_error_handler;
    } catch (const Error&) {
        return {}; // A bad setting, which may be the very error that is being raised.
    }
}

} // namespace

ErrorHandler& initial_error_handler() {
    define_predefined_handles();
    const std::string_view name = name_of_initial_handler();
    return *find(name == "mpi_errors_return"  ? MPI_ERRORS_RETURN
                 : name == "mpi_errors_abort" ? MPI_ERRORS_ABORT
                                              : MPI_ERRORS_ARE_FATAL);
}

ErrorHandlerOwner& null_file() {
    static NeverDestroyed<ErrorHandlerOwner> owner;
    if (!owner.value.error_handler) {
        define_predefined_handles();
        owner.value.retain();
        owner.value.handle = bits(MPI_FILE_NULL);
        owner.value.error_handler = find(MPI_ERRORS_RETURN);
    }
    return owner.value;
}

ErrorHandler& first_error_handler(ErrorHandler* chosen, ErrorHandler::Target target) {
    if (!chosen)
        return initial_error_handler();
    check_target(*chosen, target);
    return *chosen;
}

void set_error_handler(ErrorHandlerOwner& owner, ErrorHandler& handler, ErrorHandler::Target target) {
    check_target(handler, target);
    owner.error_handler = &handler;
    self_has_chosen_handler |= owner.handle == bits(MPI_COMM_SELF);
}

void call_error_handler(const char* call, ErrorHandlerOwner& owner, int code) {
    const Ref<Object> kept = &owner; // The handler may free it.
    const std::string message = with_meaning(call, code);
    try {
        handle(owner, code, message);
    } catch (...) {
        throw error_from_exception("an error handler");
    }
}

std::vector<ProcessName> processes_of(const Communicator& comm) {
    std::vector<ProcessName> processes;
    processes.reserve(comm.size() + (comm.is_inter() ? comm.peers.size() : 0));
    for (int rank = 0; rank < comm.size(); ++rank)
        processes.push_back(engine().processes.name_of(comm.local.processes[rank]));
    for (int rank = 0; comm.is_inter() && rank < comm.peers.size(); ++rank)
        processes.push_back(engine().processes.name_of(comm.peers.processes[rank]));
    return processes;
}

int raise_current(const char* call, ErrorObject raised_on) {
    Error error = current_error();
    if (error.thrown)
        std::rethrow_exception(error.thrown);
    return raise(call, std::move(error), raised_on);
}

} // namespace cohort::api
