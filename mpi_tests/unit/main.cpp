#include "base/lock.hpp"
#include "support/runner.hpp"

int main(int argc, char** argv) {
    const cohort::Locked locked; // The layers expect to run as they do inside an MPI call.
    return run_test_cases(argc, argv);
}
