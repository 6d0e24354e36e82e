/// The compiler wrapper for Java, which has nothing to link and so shares little with the others.
#include "common/command.hpp"
#include "common/java.hpp"

namespace cohort::tools {
namespace {

int wrap(std::span<const std::string> words) {
    exec_command(javac_with_binding({words.begin() + 1, words.end()}));
}

} // namespace
} // namespace cohort::tools

int main(int argc, char** argv) {
    return cohort::tools::run_command(cohort::tools::wrap, argc, argv);
}
