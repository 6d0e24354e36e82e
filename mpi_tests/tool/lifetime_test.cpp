/// One case, since a process initializes MPI once.
#include "support/runner.hpp"
#include "tool/tool.hpp"

namespace {

void check_that_it_starts_afresh() {
    int count = 0;
    MPI_Count value = 0;
    MPI_T_cvar_handle handle = MPI_T_CVAR_HANDLE_NULL;
    CHECK(MPI_T_init_thread(-1, &count) == MPI_T_ERR_INVALID);
    for (int round = 0; round < 3; ++round) {
        CHECK(MPI_T_cvar_get_num(&count) == MPI_T_ERR_NOT_INITIALIZED);
        CHECK(MPI_T_finalize() == MPI_T_ERR_NOT_INITIALIZED);
        const Tool tool;
        CHECK(MPI_T_cvar_read(handle, &value) == MPI_T_ERR_INVALID_HANDLE);
        OK(MPI_T_cvar_handle_alloc(0, nullptr, &handle, &count));
        {
            const Tool nested;
        }
        OK(MPI_T_cvar_read(handle, &value));
    }
}

} // namespace

TEST_CASE("the tool interface works before MPI_Init and after MPI_Finalize") {
    check_that_it_starts_afresh();
    setenv("COHORT_TUNE_EAGER_LIMIT", "16K", 1);
    CHECK(Control("COHORT_TUNE_EAGER_LIMIT").read() == 16384);
    OK(Control("COHORT_TUNE_EAGER_LIMIT").write(4096));
    OK(Control("COHORT_TUNE_OFI_POSTED_RECEIVES").write(16));
    setenv("COHORT_CC", "a compiler", 1);
    using Text = std::array<char, 256>;
    CHECK(std::string(Control("COHORT_CC").read<Text>().data()) == "a compiler");
    setenv("COHORT_TUNE_SPIN_POLLS", "many", 1);
    MPI_Count value = 0;
    CHECK(MPI_T_cvar_read(Control("COHORT_TUNE_SPIN_POLLS").handle, &value) == MPI_T_ERR_NOT_ACCESSIBLE);
    setenv("COHORT_TUNE_SPIN_POLLS", "77", 1);
    {
        const Meter rendezvous("shm_rendezvous_bytes_sent", MPI_T_PVAR_CLASS_AGGREGATE);
        const Meter eager("shm_eager_bytes_received", MPI_T_PVAR_CLASS_AGGREGATE);
        const Meter posted("posted_queue_length", MPI_T_PVAR_CLASS_LEVEL);
        Listener collectives("collective_end");
        Listener sent("message_sent");
        sent.also = [](MPI_T_event_instance) { CHECK(size_of(MPI_COMM_SELF) == 1); }; // Fatal after MPI_Finalize.
        CHECK(posted.read() == 0);

        MPI_Init(nullptr, nullptr);
        CHECK(Control("COHORT_TUNE_SPIN_POLLS").read() == 77);
        CHECK(Control("COHORT_TUNE_OFI_POSTED_RECEIVES").read() == 16);
        send_to_self(5000);
        send_to_self(8);
        send_to_self(8);
        MPI_Barrier(MPI_COMM_WORLD);
        MPI_Finalize();

        CHECK(rendezvous.read() == 5000);
        CHECK(eager.read() == 16);
        CHECK(posted.read() == 0);
        CHECK(collectives.finish().size() == 1);
        CHECK(sent.finish().size() >= 3);
    }
    check_that_it_starts_afresh();
}

int main(int argc, char** argv) {
    return run_test_cases(argc, argv);
}
