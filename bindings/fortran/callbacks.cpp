/// Fortran subroutines as operations, error handlers, generalized requests and data representations.
#include "adapters.hpp"
#include "errors.hpp"
#include "handles.hpp"

#include <algorithm>

// MPI_CONVERSION_FN_NULL and its large-count form are recognised by their addresses, and never called.
extern "C" {
void mpi_conversion_fn_null_() {}
void mpi_conversion_fn_null_c_() {}
}

namespace cohort::fortran {
namespace {

constexpr std::size_t most_subroutines = 128;

template <typename Count>
struct OperationTrampoline {
    using Function = void(void*, void*, Count*, MPI_Datatype*);

    template <const Procedure* slot>
    static void call(void* in, void* inout, Count* length, MPI_Datatype* datatype) {
        int handle = to_fortran(*datatype);
        reinterpret_cast<void (*)(void*, void*, Count*, int*)>(*slot)(in, inout, length, &handle);
    }
};

template <typename Handle>
struct HandlerTrampoline {
    using Function = void(Handle*, int*, ...);

    template <const Procedure* slot>
    static void call(Handle* object, int* code, ...) {
        int handle = to_fortran(*object);
        reinterpret_cast<void (*)(int*, int*)>(*slot)(&handle, code);
    }
};

template <typename Trampoline, typename... Rest>
int create_with(int (*create)(typename Trampoline::Function*, Rest...), const char* call, Procedure subroutine,
                Rest... rest) {
    if (const auto trampoline = TrampolinePool<Trampoline, most_subroutines>::to(subroutine))
        return create(trampoline, rest...);
    const int code = error_code(MPI_ERR_OTHER, std::string(call) + ": a program can pass at most " +
                                                   std::to_string(most_subroutines) + " different subroutines");
    PMPI_Comm_call_errhandler(MPI_COMM_SELF, code);
    return code;
}

class GeneralizedRequest {
public:
    GeneralizedRequest(Procedure on_query, Procedure on_free, Procedure on_cancel, MPI_Aint* extra_state)
        : on_query_(on_query), on_free_(on_free), on_cancel_(on_cancel), variable_(extra_state), state_(*extra_state) {}

    static int query(void* self, MPI_Status* status) {
        auto* request = static_cast<GeneralizedRequest*>(self);
        return request->call(request->on_query_, status);
    }

    static int free(void* self) {
        const std::unique_ptr<GeneralizedRequest> request(static_cast<GeneralizedRequest*>(self));
        return request->call(request->on_free_);
    }

    static int cancel(void* self, int complete) {
        auto* request = static_cast<GeneralizedRequest*>(self);
        int logical = complete != 0;
        return request->call(request->on_cancel_, &logical);
    }

private:
    /// The program's variable may be gone by now, so callbacks get a copy. One that changes it expects the program to
    /// see that, as it would under other MPIs.
    template <typename... Arguments>
    int call(Procedure subroutine, Arguments... arguments) {
        const MPI_Aint before = state_;
        int ierror = MPI_SUCCESS;
        reinterpret_cast<void (*)(MPI_Aint*, Arguments..., int*)>(subroutine)(&state_, arguments..., &ierror);
        if (state_ != before)
            *variable_ = state_;
        return ierror;
    }

    Procedure on_query_;
    Procedure on_free_;
    Procedure on_cancel_;
    MPI_Aint* variable_;
    MPI_Aint state_;
};

/// The C functions of a data representation get this as their state.
struct DataRepresentation {
    Procedure read;
    Procedure write;
    Procedure extent;
    MPI_Aint extra_state;

    template <typename Count, Procedure DataRepresentation::* subroutine>
    static int convert(void* userbuf, MPI_Datatype datatype, Count count, void* filebuf, MPI_Offset position,
                       void* self) {
        int handle = to_fortran(datatype);
        return static_cast<DataRepresentation*>(self)->call(subroutine, userbuf, &handle, &count, filebuf, &position);
    }

    static int extent_in_file(MPI_Datatype datatype, MPI_Aint* result, void* self) {
        int handle = to_fortran(datatype);
        return static_cast<DataRepresentation*>(self)->call(&DataRepresentation::extent, &handle, result);
    }

    template <typename... Arguments>
    int call(Procedure DataRepresentation::* subroutine, Arguments... arguments) {
        int ierror = MPI_SUCCESS;
        using Subroutine = void (*)(Arguments..., MPI_Aint*, int*);
        reinterpret_cast<Subroutine>(this->*subroutine)(arguments..., &extra_state, &ierror);
        return ierror;
    }
};

bool converts(Procedure subroutine) {
    return subroutine != mpi_conversion_fn_null_ && subroutine != mpi_conversion_fn_null_c_;
}

template <typename Count>
int register_with(auto register_in_c, const char* name, const DataRepresentation& subroutines) {
    const auto read = &DataRepresentation::convert<Count, &DataRepresentation::read>;
    const auto write = &DataRepresentation::convert<Count, &DataRepresentation::write>;
    auto* state = new DataRepresentation(subroutines); // Nothing unregisters a representation.
    const int code = register_in_c(name, converts(state->read) ? read : nullptr,
                                   converts(state->write) ? write : nullptr, DataRepresentation::extent_in_file, state);
    if (code != MPI_SUCCESS)
        delete state;
    return code;
}

} // namespace

int Op_create(Procedure operation, int commute, MPI_Op* op) {
    return create_with<OperationTrampoline<int>>(PMPI_Op_create, "MPI_Op_create", operation, commute, op);
}

int Op_create_c(Procedure operation, int commute, MPI_Op* op) {
    return create_with<OperationTrampoline<MPI_Count>>(PMPI_Op_create_c, "MPI_Op_create_c", operation, commute, op);
}

int Comm_create_errhandler(Procedure handler, MPI_Errhandler* errhandler) {
    return create_with<HandlerTrampoline<MPI_Comm>>(PMPI_Comm_create_errhandler, "MPI_Comm_create_errhandler", handler,
                                                    errhandler);
}

int File_create_errhandler(Procedure handler, MPI_Errhandler* errhandler) {
    return create_with<HandlerTrampoline<MPI_File>>(PMPI_File_create_errhandler, "MPI_File_create_errhandler", handler,
                                                    errhandler);
}

int Session_create_errhandler(Procedure handler, MPI_Errhandler* errhandler) {
    return create_with<HandlerTrampoline<MPI_Session>>(PMPI_Session_create_errhandler, "MPI_Session_create_errhandler",
                                                       handler, errhandler);
}

int Win_create_errhandler(Procedure handler, MPI_Errhandler* errhandler) {
    return create_with<HandlerTrampoline<MPI_Win>>(PMPI_Win_create_errhandler, "MPI_Win_create_errhandler", handler,
                                                   errhandler);
}

int Grequest_start(Procedure query, Procedure free, Procedure cancel, MPI_Aint* extra_state, MPI_Request* request) {
    auto* state = new GeneralizedRequest(query, free, cancel, extra_state); // Its `free` deletes it.
    const int code = PMPI_Grequest_start(GeneralizedRequest::query, GeneralizedRequest::free,
                                         GeneralizedRequest::cancel, state, request);
    if (code != MPI_SUCCESS)
        delete state;
    return code;
}

int Register_datarep(const char* name, Procedure read, Procedure write, Procedure extent, const MPI_Aint* extra_state) {
    return register_with<int>(PMPI_Register_datarep, name, {read, write, extent, *extra_state});
}

int Register_datarep_c(const char* name, Procedure read, Procedure write, Procedure extent,
                       const MPI_Aint* extra_state) {
    return register_with<MPI_Count>(PMPI_Register_datarep_c, name, {read, write, extent, *extra_state});
}

} // namespace cohort::fortran
