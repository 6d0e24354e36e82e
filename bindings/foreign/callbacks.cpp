/// The program's callbacks, which take and return the other ABI's handles, statuses and codes.
#include "adapters.hpp"
#include "library.hpp"
#include "statuses.hpp"

#include <set>

namespace cohort::foreign {
namespace {

constexpr std::size_t most_functions = 256;

/// Calls a procedure with the arguments as they are given, and converts its code.
template <typename... Arguments>
int call(Procedure procedure, Arguments... arguments) {
    return standard_code(reinterpret_cast<int (*)(Arguments...)>(procedure)(arguments...));
}

template <typename... Arguments>
void notify(Procedure procedure, Arguments... arguments) {
    reinterpret_cast<void (*)(Arguments...)>(procedure)(arguments...);
}

template <typename Count>
struct OperationTrampoline {
    using Function = void(void*, void*, Count*, MPI_Datatype*);

    template <const Procedure* slot>
    static void call(void* in, void* inout, Count* length, MPI_Datatype* type) {
        apply(*slot, in, inout, length, *type);
    }
    [[gnu::noinline]] static void apply(Procedure operation, void* in, void* inout, Count* length, MPI_Datatype type) {
        Foreign<MPI_Datatype> handle = to_foreign(type);
        notify(operation, in, inout, length, &handle);
    }
};

template <typename Standard>
struct HandlerTrampoline {
    using Function = void(Standard*, int*, ...);

    template <const Procedure* slot>
    static void call(Standard* object, int* code, ...) {
        apply(*slot, *object, *code);
    }
    /// Handlers for Open MPI may read two more arguments: a message, and a null pointer.
    [[gnu::noinline]] static void apply(Procedure handler, Standard object, int& code) {
        Foreign<Standard> handle = to_foreign(object);
        const int given = foreign_number<error_classes>(code);
        int changed = given;
        reinterpret_cast<void (*)(Foreign<Standard>*, int*, ...)>(handler)(&handle, &changed, "", nullptr);
        code = changed == given ? code : standard_code(changed);
    }
};

int foreign_argument(MPI_T_cb_safety safety) {
    return foreign_number<callback_safeties>(safety);
}
auto foreign_argument(auto other) {
    return other;
}

template <typename Callback>
struct EventTrampoline;
template <typename... Arguments>
struct EventTrampoline<void(Arguments...)> {
    using Function = void(Arguments...);

    template <const Procedure* slot>
    static void call(Arguments... arguments) {
        notify(*slot, foreign_argument(arguments)...);
    }
};

/// Returns `use(trampoline)`. A null procedure has a null trampoline.
template <typename Trampoline>
int with_trampoline(Procedure procedure, const auto& use) {
    const auto trampoline = procedure ? TrampolinePool<Trampoline, most_functions>::to(procedure) : nullptr;
    if (trampoline || !procedure)
        return use(trampoline);
    return raise(MPI_ERR_OTHER, std::string("a program for ") + family + " can pass at most " +
                                    std::to_string(most_functions) + " different functions of one kind");
}

/// What the library gets as the extra state of callbacks that have one.
struct Callbacks {
    std::array<Procedure, 3> procedures;
    void* state;

    /// Nothing says when a keyval or a representation is last used, so equal ones share a record that is never freed.
    Callbacks* keep() const {
        const auto less = [](const Callbacks& one, const Callbacks& other) {
            return std::memcmp(&one, &other, sizeof one) < 0;
        };
        static std::mutex mutex;
        static auto& kept = *new std::set<Callbacks, decltype(less)>;
        const std::scoped_lock lock(mutex);
        return const_cast<Callbacks*>(&*kept.insert(*this).first);
    }
    static const Callbacks& at(void* state) { return *static_cast<Callbacks*>(state); }
};

template <typename Standard>
int copy_attribute(Standard object, int keyval, void* state, void* value, void* copy, int* flag) {
    const Callbacks& key = Callbacks::at(state);
    return call(key.procedures[0], to_foreign(object), keyval, key.state, value, copy, flag);
}

template <typename Standard>
int delete_attribute(Standard object, int keyval, void* value, void* state) {
    const Callbacks& key = Callbacks::at(state);
    return call(key.procedures[1], to_foreign(object), keyval, value, key.state);
}

template <typename Standard>
int create_keyval(const auto& create, Procedure on_copy, Procedure on_delete, int* keyval, void* state) {
    return create(on_copy ? copy_attribute<Standard> : nullptr, on_delete ? delete_attribute<Standard> : nullptr,
                  keyval, Callbacks{{on_copy, on_delete}, state}.keep());
}

int query_request(void* state, MPI_Status* status) {
    const Callbacks& request = Callbacks::at(state);
    Status theirs{};
    store(*status, theirs);
    const int code = call(request.procedures[0], request.state, &theirs);
    *status = to_standard(theirs);
    return code;
}

int free_request(void* state) {
    const std::unique_ptr<const Callbacks> request(&Callbacks::at(state));
    return request->procedures[1] ? call(request->procedures[1], request->state) : MPI_SUCCESS;
}

int cancel_request(void* state, int is_complete) {
    const Callbacks& request = Callbacks::at(state);
    return call(request.procedures[2], request.state, is_complete);
}

template <typename Count, int direction>
int convert_data(void* memory, MPI_Datatype type, Count count, void* file, MPI_Offset position, void* state) {
    const Callbacks& representation = Callbacks::at(state);
    return call(representation.procedures[direction], memory, to_foreign(type), count, file, position,
                representation.state);
}

int extent_in_file(MPI_Datatype type, MPI_Aint* extent, void* state) {
    const Callbacks& representation = Callbacks::at(state);
    return call(representation.procedures[2], to_foreign(type), extent, representation.state);
}

template <typename Count>
int register_datarep(const auto& create, const char* name, const Callbacks& callbacks) {
    const auto& [read, write, extent] = callbacks.procedures;
    return create(name, read ? convert_data<Count, 0> : nullptr, write ? convert_data<Count, 1> : nullptr,
                  extent ? extent_in_file : nullptr, callbacks.keep());
}

template <typename Standard>
int create_handler(const auto& create, Procedure handler, MPI_Errhandler* result) {
    return with_trampoline<HandlerTrampoline<Standard>>(handler, [&](auto call) { return create(call, result); });
}

} // namespace

int Op_create(Procedure operation, int commute, MPI_Op* op) {
    return with_trampoline<OperationTrampoline<int>>(operation,
                                                     [&](auto call) { return core.Op_create(call, commute, op); });
}

int Op_create_c(Procedure operation, int commute, MPI_Op* op) {
    return with_trampoline<OperationTrampoline<MPI_Count>>(
        operation, [&](auto call) { return core.Op_create_c(call, commute, op); });
}

int Comm_create_errhandler(Procedure handler, MPI_Errhandler* result) {
    return create_handler<MPI_Comm>(core.Comm_create_errhandler, handler, result);
}

int File_create_errhandler(Procedure handler, MPI_Errhandler* result) {
    return create_handler<MPI_File>(core.File_create_errhandler, handler, result);
}

int Session_create_errhandler(Procedure handler, MPI_Errhandler* result) {
    return create_handler<MPI_Session>(core.Session_create_errhandler, handler, result);
}

int Win_create_errhandler(Procedure handler, MPI_Errhandler* result) {
    return create_handler<MPI_Win>(core.Win_create_errhandler, handler, result);
}

int Keyval_create(Procedure on_copy, Procedure on_delete, int* keyval, void* state) {
    return create_keyval<MPI_Comm>(core.Keyval_create, on_copy, on_delete, keyval, state);
}

int Comm_create_keyval(Procedure on_copy, Procedure on_delete, int* keyval, void* state) {
    return create_keyval<MPI_Comm>(core.Comm_create_keyval, on_copy, on_delete, keyval, state);
}

int Type_create_keyval(Procedure on_copy, Procedure on_delete, int* keyval, void* state) {
    return create_keyval<MPI_Datatype>(core.Type_create_keyval, on_copy, on_delete, keyval, state);
}

int Win_create_keyval(Procedure on_copy, Procedure on_delete, int* keyval, void* state) {
    return create_keyval<MPI_Win>(core.Win_create_keyval, on_copy, on_delete, keyval, state);
}

int Grequest_start(Procedure query, Procedure free, Procedure cancel, void* state, MPI_Request* request) {
    auto* callbacks = new Callbacks{{query, free, cancel}, state}; // `free_request` deletes it.
    const int code = core.Grequest_start(query ? query_request : nullptr, free_request,
                                         cancel ? cancel_request : nullptr, callbacks, request);
    if (code != MPI_SUCCESS)
        delete callbacks;
    return code;
}

int Register_datarep(const char* name, Procedure read, Procedure write, Procedure extent, void* state) {
    return register_datarep<int>(core.Register_datarep, name, {{read, write, extent}, state});
}

int Register_datarep_c(const char* name, Procedure read, Procedure write, Procedure extent, void* state) {
    return register_datarep<MPI_Count>(core.Register_datarep_c, name, {{read, write, extent}, state});
}

int T_event_register_callback(MPI_T_event_registration registration, MPI_T_cb_safety safety, MPI_Info info, void* state,
                              Procedure callback) {
    return with_trampoline<EventTrampoline<MPI_T_event_cb_function>>(
        callback, [&](auto call) { return core.T_event_register_callback(registration, safety, info, state, call); });
}

int T_event_handle_free(MPI_T_event_registration registration, void* state, Procedure callback) {
    return with_trampoline<EventTrampoline<MPI_T_event_free_cb_function>>(
        callback, [&](auto call) { return core.T_event_handle_free(registration, state, call); });
}

int T_event_set_dropped_handler(MPI_T_event_registration registration, Procedure callback) {
    return with_trampoline<EventTrampoline<MPI_T_event_dropped_cb_function>>(
        callback, [&](auto call) { return core.T_event_set_dropped_handler(registration, call); });
}

} // namespace cohort::foreign
