#include "support/handles.hpp"
#include "support/mpi_test.hpp"

#include <climits>
#include <cstdint>
#include <functional>

namespace {

constexpr int missing = -1000;

void* as_value(std::intptr_t number) {
    return reinterpret_cast<void*>(number);
}

int as_number(void* value) {
    return static_cast<int>(reinterpret_cast<std::intptr_t>(value));
}

int attribute_of(MPI_Comm comm, int key) {
    void* value = nullptr;
    int found = 0;
    MPI_Comm_get_attr(comm, key, &value, &found);
    return found ? as_number(value) : missing;
}

/// The extra state of the callbacks below.
struct Witness {
    Ranks deleted;
    int copy_result = MPI_SUCCESS;
    int delete_result = MPI_SUCCESS;
    std::function<void()> while_deleting;
};

/// Copies an even value as one more than itself, and leaves an odd one behind.
template <typename Handle>
int copy_even(Handle, int, void* state, void* value, void* copy, int* keep) {
    *keep = as_number(value) % 2 == 0;
    *static_cast<void**>(copy) = as_value(as_number(value) + 1);
    return static_cast<Witness*>(state)->copy_result;
}

template <typename Handle>
int record_deletion(Handle, int, void* value, void* state) {
    auto& witness = *static_cast<Witness*>(state);
    if (witness.while_deleting)
        witness.while_deleting();
    witness.deleted.push_back(as_number(value));
    return witness.delete_result;
}

/// Sets an attribute under a new key, which the attribute alone then keeps alive.
int attach(MPI_Comm comm, int value, Witness& witness) {
    int key = MPI_KEYVAL_INVALID;
    MPI_Comm_create_keyval(copy_even, record_deletion, &key, &witness);
    MPI_Comm_set_attr(comm, key, as_value(value));
    int same_key = key;
    MPI_Comm_free_keyval(&same_key);
    return key;
}

OwnedComm duplicate(MPI_Comm comm) {
    OwnedComm copy;
    MPI_Comm_dup(comm, copy.out());
    return copy;
}

} // namespace

TEST_CASE("replacing, deleting and freeing each run the delete callback once, newest attribute first") {
    Witness witness;
    {
        const OwnedComm comm = duplicate(MPI_COMM_WORLD);
        const int first = attach(comm, 1, witness);
        const int second = attach(comm, 2, witness);
        attach(comm, 3, witness);
        MPI_Comm_set_attr(comm, first, as_value(4));
        CHECK(attribute_of(comm, first) == 4);
        MPI_Comm_delete_attr(comm, second);
        CHECK(witness.deleted == Ranks{1, 2});
    }
    CHECK(witness.deleted == Ranks{1, 2, 4, 3});
}

TEST_CASE("a duplicate gets what the copy callbacks give, and a split gets nothing") {
    Witness witness;
    const OwnedComm comm = duplicate(MPI_COMM_WORLD);
    const int even = attach(comm, 10, witness);
    const int odd = attach(comm, 21, witness);
    int same = MPI_KEYVAL_INVALID;
    int never = MPI_KEYVAL_INVALID;
    MPI_Keyval_create(MPI_DUP_FN, MPI_NULL_DELETE_FN, &same, nullptr);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN, &never, nullptr);
    MPI_Attr_put(comm, same, as_value(30));
    MPI_Comm_set_attr(comm, never, as_value(40));

    const OwnedComm copy = duplicate(comm);
    CHECK(attribute_of(copy, even) == 11);
    CHECK(attribute_of(copy, odd) == missing);
    CHECK(attribute_of(copy, same) == 30);
    CHECK(attribute_of(copy, never) == missing);

    OwnedComm part;
    MPI_Comm_split(comm, 0, 0, part.out());
    CHECK(attribute_of(part, same) == missing);
    MPI_Keyval_free(&same);
    MPI_Comm_free_keyval(&never);
}

TEST_CASE("a nonblocking duplicate copies the attributes as they were when it started") {
    Witness witness;
    const OwnedComm comm = duplicate(MPI_COMM_WORLD);
    const int key = attach(comm, 10, witness);
    OwnedComm copy;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Comm_idup(comm, copy.out(), &request);
    MPI_Comm_set_attr(comm, key, as_value(20));
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(attribute_of(copy, key) == 11);
}

TEST_CASE_METHOD(ReturningErrors,
                 "a failing copy callback leaves no duplicate, and the copies made so far are deleted") {
    Witness good;
    Witness bad;
    const OwnedComm comm = duplicate(MPI_COMM_WORLD);
    attach(comm, 10, good);
    attach(comm, 20, bad);
    bad.copy_result = MPI_ERR_NO_MEM;

    MPI_Comm copy = MPI_COMM_WORLD;
    CHECK(class_of(MPI_Comm_dup(comm, &copy)) == MPI_ERR_NO_MEM);
    CHECK(copy == MPI_COMM_NULL);
    CHECK(good.deleted == Ranks{11});
    CHECK(bad.deleted.empty());
}

TEST_CASE_METHOD(ReturningErrors, "a failing delete callback keeps the attribute and its communicator") {
    Witness witness;
    OwnedComm comm = duplicate(MPI_COMM_WORLD);
    const int key = attach(comm, 1, witness);

    witness.delete_result = MPI_ERR_IO;
    CHECK(class_of(MPI_Comm_delete_attr(comm, key)) == MPI_ERR_IO);
    CHECK(class_of(MPI_Comm_set_attr(comm, key, as_value(2))) == MPI_ERR_IO);
    witness.delete_result = GENERATE(-5, INT_MAX);
    CHECK(class_of(MPI_Comm_free(comm.out())) == MPI_ERR_OTHER);
    CHECK(attribute_of(comm, key) == 1);
    witness.delete_result = MPI_SUCCESS;
}

TEST_CASE("a delete callback may communicate, and may read and delete attributes of the dying communicator") {
    Witness inner;
    Witness outer;
    {
        const OwnedComm comm = duplicate(MPI_COMM_WORLD);
        const int other = attach(comm, 1, inner);
        const int own = attach(comm, 2, outer);
        outer.while_deleting = [dying = static_cast<MPI_Comm>(comm), other, own] {
            CHECK(gathered(rank_in(), dying) == ranks_below(size_of()));
            CHECK(attribute_of(dying, own) == 2);
            MPI_Comm_delete_attr(dying, other);
            MPI_Comm_delete_attr(dying, own);
        };
    }
    CHECK(inner.deleted == Ranks{1});
    CHECK(outer.deleted == Ranks{2});
}

TEST_CASE_METHOD(ReturningErrors, "datatypes cache attributes too, predefined ones included") {
    Witness witness;
    int key = MPI_KEYVAL_INVALID;
    MPI_Type_create_keyval(copy_even, record_deletion, &key, &witness);
    MPI_Type_set_attr(MPI_INT, key, as_value(10));

    MPI_Datatype copy = MPI_DATATYPE_NULL;
    MPI_Type_dup(MPI_INT, &copy);
    void* value = nullptr;
    int found = 0;
    MPI_Type_get_attr(copy, key, &value, &found);
    CHECK(as_number(value) == 11);

    MPI_Type_free(&copy);
    MPI_Type_delete_attr(MPI_INT, key);
    CHECK(witness.deleted == Ranks{11, 10});
    CHECK(class_of(MPI_Comm_set_attr(MPI_COMM_WORLD, key, nullptr)) == MPI_ERR_KEYVAL);

    const int stale = key;
    MPI_Type_free_keyval(&key);
    CHECK(key == MPI_KEYVAL_INVALID);
    CHECK(class_of(MPI_Type_set_attr(MPI_INT, stale, nullptr)) == MPI_ERR_KEYVAL);
}

TEST_CASE_METHOD(ReturningErrors, "the predefined attributes can be read from any communicator, and never changed") {
    const OwnedComm comm = duplicate(MPI_COMM_WORLD);
    const auto predefined = [&](int key) {
        int* value = nullptr;
        int found = 0;
        MPI_Attr_get(comm, key, &value, &found);
        return found ? *value : missing;
    };
    CHECK(predefined(MPI_TAG_UB) == INT_MAX);
    CHECK(predefined(MPI_HOST) == MPI_PROC_NULL);
    CHECK(predefined(MPI_IO) == MPI_ANY_SOURCE);
    CHECK(predefined(MPI_APPNUM) == 0);
    CHECK(predefined(MPI_UNIVERSE_SIZE) >= size_of());
    CHECK(predefined(MPI_LASTUSEDCODE) >= MPI_ERR_LASTCODE);
    CHECK(predefined(MPI_WTIME_IS_GLOBAL) == 0);

    MPI_Status status{};
    MPI_Sendrecv(nullptr, 0, MPI_INT, (rank_in() + 1) % size_of(), INT_MAX, nullptr, 0, MPI_INT, MPI_ANY_SOURCE,
                 MPI_ANY_TAG, comm, &status);
    CHECK(status.MPI_TAG == INT_MAX);

    int key = MPI_TAG_UB;
    CHECK(class_of(MPI_Comm_set_attr(comm, key, nullptr)) == MPI_ERR_KEYVAL);
    CHECK(class_of(MPI_Attr_delete(comm, key)) == MPI_ERR_KEYVAL);
    CHECK(class_of(MPI_Comm_free_keyval(&key)) == MPI_ERR_KEYVAL);
}
