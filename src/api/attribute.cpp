/// Attributes of communicators and datatypes.
#include "api/attribute.hpp"

#include "api/entry.hpp"
#include "api/error_codes.hpp"
#include "comm/communicator.hpp"
#include "datatype/datatype.hpp"
#include "engine/engine.hpp"

#include <limits>

namespace cohort::api {
namespace {

const char* plural(Kind kind) {
    return kind == Kind::communicator ? "communicators" : kind == Kind::datatype ? "datatypes" : "windows";
}

Kind kind_of(const Keyval& keyval) {
    if (dynamic_cast<const KeyvalFor<MPI_Comm>*>(&keyval))
        return Kind::communicator;
    return dynamic_cast<const KeyvalFor<MPI_Datatype>*>(&keyval) ? Kind::datatype : Kind::window;
}

/// The value of a predefined attribute is the address of an int. Null for any other key.
int* predefined_attribute(int key) {
    static int tag_bound = std::numeric_limits<int>::max();
    static int io = MPI_ANY_SOURCE;
    static int host = MPI_PROC_NULL;
    static int clock_is_global = 0; // MPI_Wtime counts from each process's own first call.
    static int app_number = engine().job.app_number;
    static int universe_size = engine().job.universe_size;
    static int tolerates_faults = settings().fault_tolerance ? 1 : 0;
    switch (key) {
    case MPIX_FT: return &tolerates_faults;
    case MPI_TAG_UB: return &tag_bound;
    case MPI_IO: return &io;
    case MPI_HOST: return &host;
    case MPI_WTIME_IS_GLOBAL: return &clock_is_global;
    case MPI_APPNUM: return &app_number;
    case MPI_LASTUSEDCODE: return &last_used_code;
    case MPI_UNIVERSE_SIZE: return &universe_size;
    default: return nullptr;
    }
}

} // namespace

void reject_keyval(int key, Kind kind) {
    if (key == MPI_KEYVAL_INVALID)
        fail(MPI_ERR_KEYVAL, "the attribute key is MPI_KEYVAL_INVALID");
    if (const Keyval* keyval = Keyval::find(key))
        fail(MPI_ERR_KEYVAL, "attribute key {} was created for {}, not for {}", key, plural(kind_of(*keyval)),
             plural(kind));
    const bool of_communicators = (key >= MPI_TAG_UB && key <= MPI_UNIVERSE_SIZE) || key == MPIX_FT;
    if (of_communicators || (key >= MPI_WIN_BASE && key <= MPI_WIN_MODEL))
        fail(MPI_ERR_KEYVAL, "attribute key {} is predefined, and can only be read from {}", key,
             plural(of_communicators ? Kind::communicator : Kind::window));
    fail(MPI_ERR_KEYVAL, "attribute key {} has been freed, or was never created", key);
}

void report_attribute(std::optional<void*> value, void* attribute_val, int& flag) {
    void*& output = address_output(attribute_val, "attribute_val");
    flag = value.has_value();
    if (value)
        output = *value;
}

void Comm_create_keyval(MPI_Comm_copy_attr_function* copy, MPI_Comm_delete_attr_function* erase, int& key,
                        void* extra_state) {
    key = create_keyval<MPI_Comm>(copy, erase, extra_state);
}

void Comm_free_keyval(int& key) {
    free_keyval<MPI_Comm>(key);
}

void Comm_set_attr(Communicator& comm, int key, void* value) {
    set_attribute<MPI_Comm>(comm, key, value);
}

void Comm_get_attr(const Communicator& comm, int key, void* value, int& flag) {
    int* predefined = predefined_attribute(key);
    report_attribute(predefined ? predefined : find_attribute<MPI_Comm>(comm, key), value, flag);
}

void Comm_delete_attr(Communicator& comm, int key) {
    delete_attribute<MPI_Comm>(comm, key);
}

void Type_create_keyval(MPI_Type_copy_attr_function* copy, MPI_Type_delete_attr_function* erase, int& key,
                        void* extra_state) {
    key = create_keyval<MPI_Datatype>(copy, erase, extra_state);
}

void Type_free_keyval(int& key) {
    free_keyval<MPI_Datatype>(key);
}

void Type_set_attr(Datatype& type, int key, void* value) {
    set_attribute<MPI_Datatype>(type, key, value);
}

void Type_get_attr(const Datatype& type, int key, void* value, int& flag) {
    report_attribute(find_attribute<MPI_Datatype>(type, key), value, flag);
}

void Type_delete_attr(Datatype& type, int key) {
    delete_attribute<MPI_Datatype>(type, key);
}

// The names that MPI-2 deprecated.

void Keyval_create(MPI_Copy_function* copy, MPI_Delete_function* erase, int& key, void* extra_state) {
    Comm_create_keyval(copy, erase, key, extra_state);
}

void Keyval_free(int& key) {
    Comm_free_keyval(key);
}

void Attr_put(Communicator& comm, int key, void* value) {
    Comm_set_attr(comm, key, value);
}

void Attr_get(const Communicator& comm, int key, void* value, int& flag) {
    Comm_get_attr(comm, key, value, flag);
}

void Attr_delete(Communicator& comm, int key) {
    Comm_delete_attr(comm, key);
}

} // namespace cohort::api

#include "attribute.inc"
