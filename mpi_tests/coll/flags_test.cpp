/// Barriers and short allreduces that a communicator has made so often that it uses flags in shared memory.
#include "coll/forms.hpp"
#include "tool/tool.hpp"

#include <cmath>
#include <list>

#include <unistd.h>

namespace {

/// More than the default number of calls that use messages.
constexpr int many_calls = 24;

/// Of the first `size` ranks, or of the others.
struct Part {
    explicit Part(int size) { MPI_Comm_split(MPI_COMM_WORLD, rank_in() < size ? 0 : 1, 0, &comm); }
    ~Part() { MPI_Comm_free(&comm); }

    void warm_up() const {
        for (int call = 0; call < many_calls; ++call)
            MPI_Barrier(comm);
    }

    MPI_Comm comm = MPI_COMM_NULL;
};

TEST_CASE("a short allreduce rounds alike in every call and every form", "[flags]") {
    const Part part(GENERATE(range(1, size_of() + 1)));
    const int count = GENERATE(1, 14, 15);
    std::vector<double> terms(count);
    for (int index = 0; index < count; ++index)
        terms[index] = std::pow(-7.3, (rank_in() * 5 + index) % 11) / 3;
    std::vector<double> expected(count);
    CALL((Form{Manner::nonblocking, false}), Allreduce, Iallreduce, terms.data(), expected.data(), count, MPI_DOUBLE,
         MPI_SUM, part.comm);
    for (int call = 0; call < 2 * many_calls; ++call) {
        std::vector<double> sums = terms;
        MPI_Allreduce(call % 2 == 0 ? MPI_IN_PLACE : terms.data(), sums.data(), count, MPI_DOUBLE, MPI_SUM, part.comm);
        REQUIRE(sums == expected);
    }
}

TEST_CASE("successive short allreduces do not mix", "[flags]") {
    const int size = size_of();
    for (int call = 0; call < 2000; ++call) {
        int value = call * (rank_in() + 1);
        MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, call % 3 == 0 ? MPI_MAX : MPI_SUM, MPI_COMM_WORLD);
        REQUIRE(value == call * (call % 3 == 0 ? size : size * (size + 1) / 2));
        if (call % 7 == 0)
            MPI_Barrier(MPI_COMM_WORLD);
    }
}

TEST_CASE("a late rank finds all the others still in a barrier, and wakes them", "[flags]") {
    const Part part(size_of());
    part.warm_up();
    const int late = GENERATE(0, size_of() - 1);
    if (rank_in() == late) {
        usleep(30'000); // The others have gone to sleep.
        int any_has_left = 0;
        MPI_Iprobe(MPI_ANY_SOURCE, 0, part.comm, &any_has_left, MPI_STATUS_IGNORE);
        CHECK(any_has_left == 0);
    }
    MPI_Barrier(part.comm);
    if (rank_in() != late)
        MPI_Send(nullptr, 0, MPI_INT, late, 0, part.comm);
    for (int left = 1; rank_in() == late && left < size_of(); ++left)
        MPI_Recv(nullptr, 0, MPI_INT, MPI_ANY_SOURCE, 0, part.comm, MPI_STATUS_IGNORE);
}

TEST_CASE("counts that differ in a short allreduce are an error, however many calls came before", "[flags]") {
    const ReturningErrors returning;
    const Part part(size_of());
    part.warm_up();
    Ints values{1, 1};
    const int code = MPI_Allreduce(MPI_IN_PLACE, values.data(), rank_in() == 1 ? 2 : 1, MPI_INT, MPI_SUM, part.comm);
    values = {class_of(code) == MPI_ERR_TRUNCATE ? 1 : 0, 1};
    MPI_Allreduce(MPI_IN_PLACE, values.data(), 2, MPI_INT, MPI_SUM, part.comm);
    REQUIRE(values[0] >= 1);
    REQUIRE(values[1] == size_of());
}

TEST_CASE("ranks may lay out the operands of a short allreduce differently", "[flags]") {
    const Part part(size_of());
    const int stride = rank_in() == 1 ? 2 : 1;
    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_Type_vector(2, 1, stride, MPI_INT, &type);
    MPI_Type_commit(&type);
    for (int call = 0; call < many_calls; ++call) {
        Ints values{1, 0, 0};
        values[stride] = call;
        MPI_Allreduce(MPI_IN_PLACE, values.data(), 1, type, MPI_SUM, part.comm);
        REQUIRE((values[0] == size_of() && values[stride] == call * size_of() && values[3 - stride] == 0));
    }
    MPI_Type_free(&type);
}

// These hold for five or more ranks on one host, with the default settings.

TEST_CASE("a communicator changes to flags after 16 calls, and gives their memory back", "[.flags-used]") {
    const Meter meter("collectives_on_flags");
    constexpr int more_than_fit_at_once = 200;
    for (int made = 0; made < more_than_fit_at_once; ++made) {
        Part(size_of()).warm_up();
        REQUIRE(meter.read() == (made + 1ULL) * (many_calls - 16));
    }
}

TEST_CASE("the last rank to reach a barrier takes in what was sent before it", "[.flags-used]") {
    const Part part(size_of());
    part.warm_up();
    int value = rank_in();
    if (rank_in() == 0) {
        MPI_Request request = MPI_REQUEST_NULL;
        MPI_Irecv(&value, 1, MPI_INT, 1, 0, part.comm, &request);
        MPI_Request_free(&request);
    }
    MPI_Barrier(part.comm);
    if (rank_in() == 0)
        usleep(50'000);
    if (rank_in() == 1)
        MPI_Send(&value, 1, MPI_INT, 0, 0, part.comm);
    MPI_Barrier(part.comm);
    REQUIRE(value == std::max(1, rank_in()));
}

TEST_CASE("communicators whose flags find no room go on with messages", "[.flags-used]") {
    const Meter meter("collectives_on_flags");
    std::list<Part> parts;
    while (parts.size() < 200)
        parts.emplace_back(size_of()).warm_up();
    const auto before = meter.read();
    for (const Part* part : {&parts.front(), &parts.back()}) {
        int sum = 1;
        MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, part->comm);
        REQUIRE(sum == size_of());
        REQUIRE(meter.read() == before + 1);
    }
}

} // namespace
