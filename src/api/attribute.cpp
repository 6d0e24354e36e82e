/// Attributes of communicators and datatypes.
#include "api/attribute.hpp"

#include "api/entry.hpp"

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

} // namespace

void reject_keyval(int key, Kind kind) {
    if (key == MPI_KEYVAL_INVALID)
        fail(MPI_ERR_KEYVAL, "the attribute key is MPI_KEYVAL_INVALID");
    if (const Keyval* keyval = Keyval::find(key))
        fail(MPI_ERR_KEYVAL, "attribute key {} was created for {}, not for {}", key, plural(kind_of(*keyval)),
             plural(kind));
    const bool of_communicators = key >= MPI_TAG_UB && key <= MPI_UNIVERSE_SIZE;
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

void Type_create_keyval(MPI_Type_copy_attr_function* copy, MPI_Type_delete_attr_function* erase, int& key,
                        void* extra_state) {
    key = create_keyval<MPI_Datatype>(copy, erase, extra_state);
}

void Type_free_keyval(int& key) {
    free_keyval<MPI_Datatype>(key);
}

// The names that MPI-2 deprecated.

void Keyval_create(MPI_Copy_function* copy, MPI_Delete_function* erase, int& key, void* extra_state) {
    Comm_create_keyval(copy, erase, key, extra_state);
}

void Keyval_free(int& key) {
    Comm_free_keyval(key);
}

} // namespace cohort::api

#include "attribute.inc"
