/// Runs the scenario that its argument names. Most misuse MPI, at the lines that end with a name in angle brackets.
#include <mpi.h>

#include <array>
#include <functional>
#include <map>
#include <string>
#include <thread>

namespace {

int rank = 0;
int size = 0;
MPI_Comm world = MPI_COMM_WORLD;
std::array<int, 64> numbers{};
std::array<int, 64> others{};
MPI_Request request = MPI_REQUEST_NULL;

bool is_last() {
    return rank == size - 1;
}

MPI_Datatype committed(MPI_Datatype type) {
    MPI_Type_commit(&type);
    return type;
}

MPI_Datatype struct_of(MPI_Datatype first, MPI_Datatype second) {
    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_Type_create_struct(2, std::array{1, 1}.data(), std::array<MPI_Aint, 2>{0, 8}.data(),
                           std::array{first, second}.data(), &type);
    return committed(type);
}

MPI_Datatype every_second_int(int count) {
    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_Type_vector(count, 1, 2, MPI_INT, &type);
    return committed(type);
}

void other_collective() {
    if (is_last())
        MPI_Barrier(world); // <barrier>
    else
        MPI_Bcast(numbers.data(), 1, MPI_INT, 0, world); // <bcast>
}

void other_order() {
    if (is_last())
        MPI_Barrier(world);        // <early barrier>
    MPI_Ibarrier(world, &request); // <ibarrier>
    if (!is_last())
        MPI_Barrier(world);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

void missing_collective() {
    if (!is_last())
        MPI_Reduce(numbers.data(), others.data(), 1, MPI_INT, MPI_SUM, size - 1, world); // <reduce>
}

void other_root() {
    MPI_Bcast(numbers.data(), 1, MPI_INT, is_last() ? 1 : 0, world); // <root>
}

void other_operation() {
    MPI_Iallreduce(numbers.data(), others.data(), 1, MPI_INT, is_last() ? MPI_MAX : MPI_SUM, world, &request); // <op>
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

void other_type_in_collective() {
    MPI_Allreduce(MPI_IN_PLACE, numbers.data(), 2, is_last() ? MPI_FLOAT : MPI_INT, MPI_SUM, world); // <allreduce>
}

void other_count_in_block() {
    const std::array<MPI_Count, 3> counts{1, 1, 2};
    const std::array<MPI_Aint, 3> at{0, 1, 2};
    MPI_Gatherv_c(&rank, 1, MPI_INT, others.data(), counts.data(), at.data(), MPI_INT, 0, world); // <gatherv>
}

void other_type() {
    if (rank == 0)
        MPI_Send(numbers.data(), 3, MPI_INT, 1, 5, world); // <send>
    if (rank == 1)
        MPI_Recv(numbers.data(), 4, MPI_FLOAT, 0, 5, world, MPI_STATUS_IGNORE); // <receive>
}

/// The message is a copy, and comes before its receive.
void other_order_of_types() {
    MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
    if (rank == 0)
        MPI_Bsend(numbers.data(), 2, struct_of(MPI_INT, MPI_FLOAT), 1, 5, world); // <bsend>
    if (rank == 1) {
        MPI_Probe(0, 5, world, MPI_STATUS_IGNORE);
        MPI_Irecv(numbers.data(), 2, struct_of(MPI_FLOAT, MPI_INT), 0, 5, world, &request); // <irecv>
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
}

/// The message matches during another call.
void other_type_when_posted() {
    if (rank == 1)
        MPI_Irecv(numbers.data(), 3, MPI_UNSIGNED, 0, 5, world, &request); // <posted>
    MPI_Barrier(world);
    if (rank == 0)
        MPI_Ssend(numbers.data(), 3, MPI_INT, 1, 5, world); // <ssend>
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

void changed_buffer() {
    if (rank == 1)
        MPI_Recv(numbers.data(), 4, MPI_INT, 0, 0, world, MPI_STATUS_IGNORE);
    if (rank != 0)
        return;
    MPI_Send_init(numbers.data(), 1, every_second_int(4), 1, 0, world, &request);
    MPI_Start(&request); // <start>
    numbers[6] = 1;
    int index = 0;
    MPI_Waitany(1, &request, &index, MPI_STATUS_IGNORE); // <waitany>
}

void changed_contribution() {
    MPI_Iallreduce(numbers.data(), others.data(), 2, MPI_INT, MPI_SUM, world, &request); // <iallreduce>
    numbers[1] = rank == 1 ? 1 : 0;
    MPI_Wait(&request, MPI_STATUS_IGNORE); // <wait>
}

void other_operation_between_groups() {
    MPI_Comm half = MPI_COMM_NULL;
    MPI_Comm inter = MPI_COMM_NULL;
    MPI_Comm_split(world, rank == 0 ? 0 : 1, 0, &half);
    MPI_Intercomm_create(half, 0, world, rank == 0 ? 1 : 0, 0, &inter);
    MPI_Comm_set_name(inter, "inter");
    MPI_Allreduce(&rank, others.data(), 1, MPI_INT, is_last() ? MPI_MAX : MPI_SUM, inter); // <between>
}

void overlap_within_call() {
    if (rank == 0)
        MPI_Sendrecv(numbers.data(), 2, MPI_INT, 0, 0, &numbers[1], 2, MPI_INT, 0, 0, world, nullptr); // <sendrecv>
}

void only_probed() {
    MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
    if (rank == 0)
        MPI_Bsend(numbers.data(), 3, MPI_INT, 2, 5, world);
    if (MPI_Message message = MPI_MESSAGE_NULL; rank == 2)
        MPI_Mprobe(0, 5, world, &message, MPI_STATUS_IGNORE); // <mprobe>
}

void throw_code(MPI_Comm* /*comm*/, int* code, ...) { // NOLINT(readability-non-const-parameter): as MPI has it.
    throw int{*code};
}

/// The handler throws out of the wait, and the buffer is free all the same.
void survives_exception() {
    MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
    MPI_Comm_create_errhandler(throw_code, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
    MPI_Errhandler_free(&handler);
    for (int round = 0; round < 2; ++round) {
        MPI_Irecv(numbers.data(), 1, MPI_INT, 0, 0, MPI_COMM_SELF, &request);
        MPI_Send(others.data(), 2, MPI_INT, 0, 0, MPI_COMM_SELF);
        try {
            MPI_Wait(&request, MPI_STATUS_IGNORE);
            MPI_Abort(world, 1);
        } catch (int) { // NOLINT(bugprone-empty-catch): the truncation is meant.
        }
    }
}

void overlapping_receives() {
    if (rank != 0)
        return;
    MPI_Irecv(numbers.data(), 1, every_second_int(4), 1, 0, world, &request); // <first>
    MPI_Recv(&numbers[5], 2, MPI_INT, 1, 1, world, MPI_STATUS_IGNORE);        // <second>
}

void short_variable() {
    std::array<int, 3> sums{};
    MPI_Gather(&rank, 1, MPI_INT, &sums[1], 1, MPI_INT, 0, world); // <gather>
}

void relies_on_buffering() {
    if (rank > 1)
        return;
    MPI_Send(numbers.data(), 1, MPI_INT, 1 - rank, 0, world); // <unsafe>
    MPI_Recv(numbers.data(), 1, MPI_INT, 1 - rank, 0, world, MPI_STATUS_IGNORE);
}

void early_ready_send() {
    if (rank == 0)
        MPI_Rsend(numbers.data(), 1, MPI_INT, 1, 5, world); // <rsend>
    if (rank == 1)
        MPI_Probe(0, 5, world, MPI_STATUS_IGNORE);
}

void never_received() {
    MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
    if (rank == 0)
        MPI_Bsend(numbers.data(), 3, MPI_INT, 2, 5, world); // <lost>
}

void never_completed() {
    if (rank == 1)
        MPI_Irecv(numbers.data(), 1, MPI_INT, 0, 0, world, &request); // <forgotten>
}

void leaks() {
    MPI_Comm copy = MPI_COMM_NULL;
    MPI_Comm_dup(world, &copy); // <dup>
    MPI_Group group = MPI_GROUP_NULL;
    MPI_Comm_group(world, &group);
    MPI_Group_free(&group);
}

/// All that comes close to a misuse.
void correct() {
    const int next = (rank + 1) % size;
    const int previous = (rank + size - 1) % size;
    MPI_Datatype strided = every_second_int(4);
    MPI_Datatype pair = struct_of(MPI_INT, MPI_INT);
    std::array<MPI_Request, 4> requests{};
    // The buffers interleave, the types are built differently, and a message is shorter than its receive.
    MPI_Irecv(numbers.data(), 1, strided, previous, 0, world, requests.data());
    MPI_Irecv(&numbers[1], 1, strided, previous, 1, world, &requests[1]);
    MPI_Isend(others.data(), 2, MPI_2INT, next, 0, world, &requests[2]);
    MPI_Isend(others.data(), 1, pair, next, 1, world, &requests[3]);
    for (int is_done = 0; is_done == 0;)
        MPI_Request_get_status_all(4, requests.data(), &is_done, MPI_STATUSES_IGNORE);
    others[0] = 1;
    MPI_Waitall(4, requests.data(), MPI_STATUSES_IGNORE);
    MPI_Sendrecv(others.data(), 8, MPI_PACKED, next, 0, numbers.data(), 2, MPI_INT, previous, 0, world,
                 MPI_STATUS_IGNORE);
    MPI_Isendrecv_replace(numbers.data(), 1, strided, next, 0, previous, 0, world, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Irecv(numbers.data(), 1, MPI_INT, MPI_PROC_NULL, 0, world, requests.data());
    MPI_Irecv(numbers.data(), 1, MPI_INT, rank, 9, world, &requests[1]);
    MPI_Cancel(&requests[1]);
    MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);

    if (rank == 0)
        MPI_Bcast_c(numbers.data(), 1, strided, 0, world);
    else
        MPI_Bcast(numbers.data(), 4, MPI_INT, 0, world);
    MPI_Gather(rank == 0 ? MPI_IN_PLACE : others.data(), rank == 0 ? -1 : 2, rank == 0 ? MPI_DATATYPE_NULL : MPI_INT,
               numbers.data(), rank == 0 ? 1 : -1, rank == 0 ? pair : MPI_DATATYPE_NULL, 0, world);
    MPI_Comm graph = MPI_COMM_NULL;
    MPI_Graph_create(world, 1, std::array{1}.data(), std::array{0}.data(), 0, &graph);
    if (graph != MPI_COMM_NULL)
        MPI_Comm_free(&graph);
    std::array<int, 2> local{};
    MPI_Allreduce(MPI_IN_PLACE, &local[1], 1, MPI_INT, MPI_SUM, world);
    std::thread([] { MPI_Barrier(world); }).join();
    MPI_Type_free(&strided);
    MPI_Type_free(&pair);
}

const std::map<std::string, std::function<void()>> scenarios{
    {"other_collective", other_collective},
    {"other_order", other_order},
    {"missing_collective", missing_collective},
    {"other_root", other_root},
    {"other_operation", other_operation},
    {"other_type_in_collective", other_type_in_collective},
    {"other_count_in_block", other_count_in_block},
    {"other_type", other_type},
    {"other_order_of_types", other_order_of_types},
    {"other_type_when_posted", other_type_when_posted},
    {"changed_buffer", changed_buffer},
    {"changed_contribution", changed_contribution},
    {"other_operation_between_groups", other_operation_between_groups},
    {"overlap_within_call", overlap_within_call},
    {"only_probed", only_probed},
    {"survives_exception", survives_exception},
    {"overlapping_receives", overlapping_receives},
    {"short_variable", short_variable},
    {"relies_on_buffering", relies_on_buffering},
    {"early_ready_send", early_ready_send},
    {"never_received", never_received},
    {"never_completed", never_completed},
    {"leaks", leaks},
    {"correct", correct},
};

} // namespace

int main(int /*argc*/, char** argv) {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
    MPI_Comm_rank(world, &rank);
    MPI_Comm_size(world, &size);
    scenarios.at(argv[1])();
    MPI_Finalize(); // <finalize>
}
