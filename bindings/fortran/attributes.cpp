/// Attributes between languages. The library keeps C's pointers, and Fortran has integers.
///
/// As the standard has it, C sees a value set in Fortran as a pointer to an integer, and Fortran sees one set in C as
/// the address itself. So Fortran's values are boxed on the heap, and a table of the boxes tells the two apart.
#include "adapters.hpp"
#include "handles.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <map>
#include <mutex>
#include <set>

namespace cohort::fortran {
namespace {

static_assert(std::endian::native == std::endian::little, "C reads a box as an int or as an MPI_Aint");

class Boxes {
public:
    void* make(int keyval, MPI_Aint value) {
        auto box = std::make_unique<Box>(Box{value, keyval});
        const std::scoped_lock lock(mutex_);
        MPI_Aint* address = &box->value;
        boxes_[address] = std::move(box);
        return address;
    }

    bool contains(void* attribute) {
        const std::scoped_lock lock(mutex_);
        return boxes_.contains(attribute);
    }

    /// C may have stored the same pointer under other keys, which do not own it.
    void release(int keyval, void* attribute) {
        const std::scoped_lock lock(mutex_);
        if (const auto found = boxes_.find(attribute); found != boxes_.end() && found->second->keyval == keyval)
            boxes_.erase(found);
    }

private:
    struct Box {
        MPI_Aint value;
        int keyval;
    };

    std::mutex mutex_;
    std::map<void*, std::unique_ptr<Box>> boxes_;
};

/// Never destroyed, since MPI may be called from exit handlers.
Boxes& boxes() {
    static auto& instance = *new Boxes;
    return instance;
}

MPI_Aint fortran_value(int keyval, void* attribute) {
    if (keyval == MPI_WIN_SIZE || boxes().contains(attribute))
        return *static_cast<MPI_Aint*>(attribute);
    constexpr std::array with_ints{
        MPI_TAG_UB,        MPI_IO,  MPI_HOST,          MPI_WTIME_IS_GLOBAL,   MPI_APPNUM,   MPI_LASTUSEDCODE,
        MPI_UNIVERSE_SIZE, MPIX_FT, MPI_WIN_DISP_UNIT, MPI_WIN_CREATE_FLAVOR, MPI_WIN_MODEL};
    return std::ranges::count(with_ints, keyval) != 0 ? *static_cast<int*>(attribute)
                                                      : reinterpret_cast<MPI_Aint>(attribute);
}

/// A keyval's Fortran callbacks and extra state. `Value` is the integer type of its attributes.
template <typename Value>
struct Key {
    using OnCopy = void(int* object, int* keyval, Value* extra_state, Value* in, Value* out, int* flag, int* ierror);
    using OnDelete = void(int* object, int* keyval, Value* value, Value* extra_state, int* ierror);

    OnCopy* on_copy;
    OnDelete* on_delete;
    Value extra_state;

    bool operator<(const Key& other) const { return fields() < other.fields(); }
    auto fields() const {
        return std::tuple(reinterpret_cast<std::uintptr_t>(on_copy), reinterpret_cast<std::uintptr_t>(on_delete),
                          extra_state);
    }

    /// A key outlives its keyval for as long as any attribute uses it, so equal ones share a record that is never
    /// freed.
    Key* keep() const {
        static std::mutex mutex;
        static auto& keys = *new std::set<Key>;
        const std::scoped_lock lock(mutex);
        return const_cast<Key*>(&*keys.insert(*this).first);
    }
};

template <typename Value, typename Handle>
int copy_attribute(Handle object, int keyval, void* state, void* attribute, void* copy, int* flag) {
    Key<Value> key = *static_cast<Key<Value>*>(state);
    int handle = to_fortran(object);
    auto in = static_cast<Value>(fortran_value(keyval, attribute));
    Value out = 0;
    int ierror = MPI_SUCCESS;
    *flag = 0;
    key.on_copy(&handle, &keyval, &key.extra_state, &in, &out, flag, &ierror);
    if (ierror == MPI_SUCCESS && *flag) {
        const bool stays_a_c_pointer = out == in && !boxes().contains(attribute);
        *static_cast<void**>(copy) = stays_a_c_pointer ? attribute : boxes().make(keyval, out);
    }
    return ierror;
}

template <typename Value, typename Handle>
int delete_attribute(Handle object, int keyval, void* attribute, void* state) {
    Key<Value> key = *static_cast<Key<Value>*>(state);
    int handle = to_fortran(object);
    auto value = static_cast<Value>(fortran_value(keyval, attribute));
    int ierror = MPI_SUCCESS;
    key.on_delete(&handle, &keyval, &value, &key.extra_state, &ierror);
    if (ierror == MPI_SUCCESS)
        boxes().release(keyval, attribute);
    return ierror;
}

template <auto create, typename Handle, typename Value>
int create_keyval(Procedure on_copy, Procedure on_delete, int* keyval, Value extra_state) {
    const Key<Value> key{reinterpret_cast<typename Key<Value>::OnCopy*>(on_copy),
                         reinterpret_cast<typename Key<Value>::OnDelete*>(on_delete), extra_state};
    return create(copy_attribute<Value, Handle>, delete_attribute<Value, Handle>, keyval, key.keep());
}

template <auto set, typename Handle>
int set_attribute(Handle object, int keyval, MPI_Aint value) {
    void* box = boxes().make(keyval, value);
    const int code = set(object, keyval, box);
    if (code != MPI_SUCCESS)
        boxes().release(keyval, box);
    return code;
}

template <auto get, typename Handle, typename Value>
int get_attribute(Handle object, int keyval, Value* value, int* flag) {
    void* attribute = nullptr;
    const int code = get(object, keyval, &attribute, flag);
    if (code == MPI_SUCCESS && *flag)
        *value = static_cast<Value>(fortran_value(keyval, attribute));
    return code;
}

} // namespace

int Keyval_create(Procedure on_copy, Procedure on_delete, int* keyval, const int* extra_state) {
    return create_keyval<PMPI_Keyval_create, MPI_Comm>(on_copy, on_delete, keyval, *extra_state);
}

int Comm_create_keyval(Procedure on_copy, Procedure on_delete, int* keyval, const MPI_Aint* extra_state) {
    return create_keyval<PMPI_Comm_create_keyval, MPI_Comm>(on_copy, on_delete, keyval, *extra_state);
}

int Type_create_keyval(Procedure on_copy, Procedure on_delete, int* keyval, const MPI_Aint* extra_state) {
    return create_keyval<PMPI_Type_create_keyval, MPI_Datatype>(on_copy, on_delete, keyval, *extra_state);
}

int Win_create_keyval(Procedure on_copy, Procedure on_delete, int* keyval, const MPI_Aint* extra_state) {
    return create_keyval<PMPI_Win_create_keyval, MPI_Win>(on_copy, on_delete, keyval, *extra_state);
}

int Attr_put(MPI_Comm comm, int keyval, const int* value) {
    return set_attribute<PMPI_Attr_put>(comm, keyval, *value);
}

int Comm_set_attr(MPI_Comm comm, int keyval, const MPI_Aint* value) {
    return set_attribute<PMPI_Comm_set_attr>(comm, keyval, *value);
}

int Type_set_attr(MPI_Datatype datatype, int keyval, const MPI_Aint* value) {
    return set_attribute<PMPI_Type_set_attr>(datatype, keyval, *value);
}

int Win_set_attr(MPI_Win win, int keyval, const MPI_Aint* value) {
    return set_attribute<PMPI_Win_set_attr>(win, keyval, *value);
}

int Attr_get(MPI_Comm comm, int keyval, int* value, int* flag) {
    return get_attribute<PMPI_Attr_get>(comm, keyval, value, flag);
}

int Comm_get_attr(MPI_Comm comm, int keyval, MPI_Aint* value, int* flag) {
    return get_attribute<PMPI_Comm_get_attr>(comm, keyval, value, flag);
}

int Type_get_attr(MPI_Datatype datatype, int keyval, MPI_Aint* value, int* flag) {
    return get_attribute<PMPI_Type_get_attr>(datatype, keyval, value, flag);
}

int Win_get_attr(MPI_Win win, int keyval, MPI_Aint* value, int* flag) {
    return get_attribute<PMPI_Win_get_attr>(win, keyval, value, flag);
}

} // namespace cohort::fortran

// The predefined callbacks, such as MPI_COMM_DUP_FN. A program may also call them itself.
#define PREDEFINED_CALLBACKS(prefix, Value)                                                                            \
    extern "C" void prefix##_null_copy_fn_(int*, int*, Value*, Value*, Value*, int* flag, int* ierror) {               \
        *flag = 0;                                                                                                     \
        *ierror = MPI_SUCCESS;                                                                                         \
    }                                                                                                                  \
    extern "C" void prefix##_dup_fn_(int*, int*, Value*, const Value* in, Value* out, int* flag, int* ierror) {        \
        *out = *in;                                                                                                    \
        *flag = 1;                                                                                                     \
        *ierror = MPI_SUCCESS;                                                                                         \
    }                                                                                                                  \
    extern "C" void prefix##_null_delete_fn_(int*, int*, Value*, Value*, int* ierror) {                                \
        *ierror = MPI_SUCCESS;                                                                                         \
    }

PREDEFINED_CALLBACKS(mpi, int)
PREDEFINED_CALLBACKS(mpi_comm, MPI_Aint)
PREDEFINED_CALLBACKS(mpi_type, MPI_Aint)
PREDEFINED_CALLBACKS(mpi_win, MPI_Aint)
